use super::*;
use crate::{ALL, Exercise};

/// The replies that an exercise's own answers give.
pub(crate) struct Specimens {
    pub examples: usize,
    pub solution: Vec<String>,
    pub mistakes: Vec<(&'static str, Vec<String>)>,
}

fn judge(exercise: &Exercise, replies: &[String]) -> Verdict {
    let call = |reply| Call { printed: "", reply };
    exercise.check.judge(&Transcript {
        returned: replies.iter().map(String::as_str).map(call).collect(),
        unfinished: call(""),
        stop: Stop::Crashed,
    })
}

/// The misconception that a wrong answer is charged with, and whether that is sure.
#[track_caller]
fn cause(exercise: &Exercise, replies: &[String]) -> Option<(&'static str, bool)> {
    let verdict = judge(exercise, replies);
    let Some(Fault::Wrong {
        returned,
        misconception,
        is_sure,
        ..
    }) = &verdict.fault
    else {
        panic!("{}: {verdict}", exercise.name);
    };
    assert_ne!(*returned, verdict.expected, "the input shows no fault");
    misconception.map(|misconception| (misconception, *is_sure))
}

#[test]
fn exercises_are_numbered_in_order() {
    assert!(ALL.iter().map(|each| each.number).eq(1..=ALL.len()));
}

#[test]
fn each_solution_passes() {
    for exercise in &ALL {
        let verdict = judge(exercise, &exercise.check.specimens().solution);
        assert_eq!(verdict.fault, None, "{}: {verdict}", exercise.name);
    }
}

#[test]
fn each_mistake_is_caught_with_its_own_message() {
    for exercise in &ALL {
        let specimens = exercise.check.specimens();
        assert!(specimens.mistakes.len() >= 2, "{}", exercise.name);
        for (misconception, replies) in specimens.mistakes {
            assert_ne!(replies, specimens.solution, "not wrong: {misconception}");
            assert_eq!(cause(exercise, &replies), Some((misconception, true)));
        }
    }
}

#[test]
fn a_mistake_with_another_fault_beside_it_is_only_suspected() {
    for exercise in &ALL {
        for (misconception, mut replies) in exercise.check.specimens().mistakes {
            *replies.last_mut().unwrap() = "something else".to_owned();
            assert_eq!(cause(exercise, &replies), Some((misconception, false)));
        }
    }
}

#[test]
fn knowing_the_examples_by_heart_does_not_pass() {
    for exercise in &ALL {
        let specimens = exercise.check.specimens();
        let mut replies = specimens.solution.clone();
        replies[specimens.examples..].fill(specimens.solution[0].clone());
        assert!(judge(exercise, &replies).fault.is_some());
    }
}

#[test]
fn an_unforeseen_answer_is_charged_with_no_misconception() {
    for exercise in &ALL {
        let mut replies = exercise.check.specimens().solution;
        let constant = vec![replies[0].clone(); replies.len()];
        assert_eq!(cause(exercise, &constant), None);

        *replies.last_mut().unwrap() = "something else".to_owned();
        assert_eq!(cause(exercise, &replies), None);
    }
}
