//! The content holds: solutions pass, starters and pasted listings fail, and each mistake is named.

use std::collections::HashMap;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use exercises::{Course, Files, Mistake, Outcome, Runner, Source, Step};
use tempfile::NamedTempFile;

#[test]
#[ignore = "needs a server, and runs the compiler"]
fn every_step_holds() -> Result<()> {
    let mut course = Course::here()?;
    for step in &mut course.steps {
        // These libraries are the ones that this test was built with, so Cargo has them already.
        "network".clone_into(&mut step.features);
    }
    let course = &course;
    let steps: Vec<&Step> = match env::var("STEP") {
        Ok(only) => only
            .split(',')
            .map(|name| course.find(name))
            .collect::<Result<_>>()?,
        Err(_) => course.steps.iter().collect(),
    };
    // The quick steps of a program share one executable. A slow step mostly waits, so it gets a
    // thread of its own.
    let is_quick = |step: &Step| step.limit_seconds.is_none();
    let batches = steps.chunk_by(|step, next| step.program == next.program && is_quick(next));
    let mut faults = Vec::new();
    thread::scope(|scope| {
        let threads: Vec<_> = batches
            .map(|batch| scope.spawn(|| faults_of(course, batch)))
            .collect();
        for thread in threads {
            faults.extend(thread.join().unwrap().unwrap());
        }
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    Ok(())
}

/// A version of our program, and what a step's check must say of it.
struct Trial<'a> {
    step: &'a Step,
    text: String,
    expected: Expected<'a>,
}

#[derive(Debug)]
enum Expected<'a> {
    Solved,
    ReachesATodo,
    /// The lesson's listings are no solution.
    Unsolved,
    Named(&'a Mistake),
}

impl Trial<'_> {
    /// Whether the text is sure to compile, and differs from `solution` only inside functions.
    fn can_be_merged(&self, solution: &str) -> Result<bool> {
        match self.expected {
            Expected::Unsolved => Ok(false),
            Expected::Named(mistake) if mistake.in_compiler => Ok(false),
            _ => Ok(without_bodies(&self.text)? == without_bodies(solution)?),
        }
    }

    fn holds(&self, course: &Course, outcome: &Outcome) -> bool {
        match (&self.expected, outcome) {
            (Expected::Solved, _) => outcome.is_done(),
            (Expected::Unsolved, _) => !outcome.is_done(),
            (Expected::ReachesATodo, Outcome::Failing(output)) => output.contains("implemented"),
            (Expected::Named(mistake), Outcome::Failing(output)) => course
                .diagnose(self.step, output)
                .is_some_and(|found| found.says == mistake.says),
            (Expected::Named(mistake), Outcome::DoesNotCompile(errors)) => {
                mistake.in_compiler && mistake.fits(errors)
            }
            _ => false,
        }
    }
}

/// Runs the trials of some steps of one program, and describes each that went wrong.
///
/// Compiling a program for each mistake would take minutes. So most trials are merged into one
/// program, which reads from a file which of them it is to be.
fn faults_of(course: &Course, steps: &[&Step]) -> Result<Vec<String>> {
    let program = &steps[0].program;
    let solution = course.solution(program)?;
    let mut merged = Vec::new();
    let mut separate = Vec::new();
    for step in steps {
        for trial in trials_of(course, step)? {
            if trial.can_be_merged(&solution)? {
                merged.push(trial);
            } else {
                separate.push(trial);
            }
        }
    }

    let mut files = Files::new();
    for module in &steps[0].modules {
        files.insert(module.clone(), course.solution(module)?);
    }
    let mut runner = Runner::new(course)?;
    let mut faults = Vec::new();
    let mut run = |trial: &Trial<'_>, text: &str| -> Result<()> {
        files.insert(program.clone(), text.to_owned());
        let outcome = runner.run(trial.step, &files, "test".as_ref())?;
        if !trial.holds(course, &outcome) {
            let Trial { step, expected, .. } = trial;
            faults.push(format!("step {}: {expected:?}\n{outcome:?}", step.number));
        }
        Ok(())
    };

    let choice = NamedTempFile::new()?;
    let text = merge(&solution, &merged, &choice.path().to_string_lossy())?;
    for (number, trial) in merged.iter().enumerate() {
        fs::write(&choice, number.to_string())?;
        run(trial, &text)?;
    }
    for trial in &separate {
        run(trial, &trial.text)?;
    }
    Ok(faults)
}

fn trials_of<'a>(course: &Course, step: &'a Step) -> Result<Vec<Trial<'a>>> {
    let solution = course.solution(&step.program)?;
    let mut trials = Vec::new();
    let mut add = |text, expected| {
        trials.push(Trial {
            step,
            text,
            expected,
        });
    };
    add(solution.clone(), Expected::Solved);
    // The starter's path to the checks is longer than ours, and the runner uses neither.
    let starter = course.starter(&step.program)?;
    add(starter.replace("../../../", "../"), Expected::ReachesATodo);
    if let Some(lesson) = step.lesson {
        for text in with_listings_pasted(course, step, lesson)? {
            add(text, Expected::Unsolved);
        }
    }
    for mistake in &step.mistakes {
        if let Some((from, to)) = &mistake.edit {
            ensure!(solution.contains(from), "our solution lacks {from:?}");
            add(solution.replacen(from, to, 1), Expected::Named(mistake));
        }
    }
    Ok(trials)
}

fn without_bodies(text: &str) -> Result<String> {
    let source = Source::parse(text).with_context(|| text.to_owned())?;
    let empty_bodies = source.names().map(|name| (name, String::new())).collect();
    Ok(source.with_bodies(&empty_bodies))
}

/// Our program, in which each function that some trial changes has a body such as
/// `match *TRIAL { 3 => { the body of trial 3 } _ => { our body } }`.
fn merge(solution: &str, trials: &[Trial<'_>], choice_path: &str) -> Result<String> {
    let ours = Source::parse(solution)?;
    let mut arms: HashMap<&str, Vec<String>> = HashMap::new();
    for (number, trial) in trials.iter().enumerate() {
        let theirs = Source::parse(&trial.text)?;
        for name in ours.names() {
            if let Some(body) = theirs.body(name)
                && ours.body(name) != Some(body)
            {
                let arm = format!("{number} => {{\n{body}\n}}\n");
                arms.entry(name).or_default().push(arm);
            }
        }
    }
    let mut bodies = HashMap::new();
    for (name, arms) in arms {
        let arms = arms.concat();
        let our_body = ours.body(name).unwrap();
        bodies.insert(
            name,
            format!("match *TRIAL {{\n{arms}_ => {{\n{our_body}\n}} }}"),
        );
    }
    Ok(format!(
        "{}
        static TRIAL: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {{
            std::fs::read_to_string({choice_path:?}).unwrap().parse().unwrap()
        }});",
        ours.with_bodies(&bodies)
    ))
}

/// Our program, in which each function of the step has the body of a listed function with a name
/// like its own, or else a `todo!`. Then the same, with the listings' other items too. If no listed
/// function has such a name, there is nothing to paste.
fn with_listings_pasted(course: &Course, step: &Step, lesson: usize) -> Result<Vec<String>> {
    let listings = listings(course, lesson)?;
    ensure!(!listings.is_empty(), "its lesson has no listing");
    let mut bodies = HashMap::new();
    for function in &step.functions {
        let body = listings
            .iter()
            .find_map(|listing| body_like(listing, function));
        bodies.insert(function.as_str(), body.unwrap_or("todo!()").to_owned());
    }
    if bodies.values().all(|body| body == "todo!()") {
        return Ok(Vec::new());
    }
    let alone = Source::parse(&course.solution(&step.program)?)?.with_bodies(&bodies);
    let mut with_items = alone.clone();
    for listing in &listings {
        with_items = Source::parse(&with_items)?.with_items_of(listing);
    }
    Ok(vec![alone, with_items])
}

/// The body of a listed function whose name is part of `function`, as `next_id` is of `sony_next_id`.
fn body_like<'a>(listing: &'a Source, function: &str) -> Option<&'a str> {
    let listed = listing.names().find(|listed| {
        let without_type = listed.rsplit(':').next().unwrap();
        function.contains(without_type) && listing.body(listed).is_some()
    })?;
    listing.body(listed)
}

/// The Rust blocks of a lesson. Methods are shown without their `impl`, and parse so too.
fn listings(course: &Course, lesson: usize) -> Result<Vec<Source>> {
    let mut pages = fs::read_dir(course.folder.join("../../lessons"))?.flatten();
    let start = format!("{lesson:02}-");
    let page = pages.find(|page| page.file_name().to_string_lossy().starts_with(&start));
    let page = fs::read_to_string(page.context("it has no lesson")?.path())?;
    let blocks = page
        .split("```")
        .filter_map(|block| block.strip_prefix("rust"));
    Ok(blocks.flat_map(Source::parse).collect())
}

#[test]
fn the_steps_count_up_and_each_function_belongs_to_one() -> Result<()> {
    let course = Course::here()?;
    let mut lesson = 0;
    for (number, step) in (1..).zip(&course.steps) {
        assert_eq!(step.number, number);
        if let Some(own_lesson) = step.lesson {
            assert!(own_lesson <= lesson + 1, "a lesson has no step");
            lesson = own_lesson.max(lesson);
        }
        let starter = Source::parse(&course.starter(&step.program)?)?;
        let todo = format!("todo!(\"step {number}\")");
        for name in &step.functions {
            assert_eq!(starter.body(name), Some(&*todo));
        }
    }
    Ok(())
}
