//! What the runner knows of an exercise.

use crate::Verdict;
use crate::check::Judge;
use crate::transcript::Transcript;

const EXERCISES_A_LESSON: usize = 3;

/// One function for the learner to write. The [crate's example](crate) shows one.
#[derive(Debug)]
pub struct Exercise {
    /// Its place in the course, from 1.
    pub number: usize,
    /// The name of the function.
    pub name: &'static str,
    /// The task, in a few words.
    pub title: &'static str,
    /// From a nudge to the method in words.
    pub hints: [&'static str; 3],
    /// Why the solution is right, and where that matters.
    pub explanation: &'static str,
    pub(crate) check: &'static dyn Judge,
}

impl Exercise {
    /// The number of its lesson.
    pub fn lesson(&self) -> usize {
        self.number.div_ceil(EXERCISES_A_LESSON)
    }

    /// The name of the program that Cargo builds from the learner's file.
    pub fn program(&self) -> String {
        format!("{:02}_{}", self.number, self.name)
    }

    /// The learner's file, from the root of the checkout.
    pub fn task_file(&self) -> String {
        format!("crates/exercises/tasks/{}.rs", self.program())
    }

    /// The file whose region `solution` is the solution, from the root of the checkout.
    pub fn solution_file(&self) -> String {
        let (lesson, name) = (self.lesson(), self.name);
        format!("crates/exercises/src/lesson_{lesson}/{name}.rs")
    }

    /// Judges a run of the learner's program by all that it printed, and by how it ended.
    pub fn judge(&self, output: &str, exit_code: Option<i32>) -> Verdict {
        self.check.judge(&Transcript::read(output, exit_code))
    }
}
