//! Judging an answer, and recognising the mistake in it.
//!
//! A typical mistake is itself an answer, written wrongly on purpose. An answer that goes wrong on
//! the same inputs, and in the same way, most likely rests on the same misconception.

use std::fmt;

use fastrand::Rng;

use crate::case::Case;
use crate::transcript::{self, Call, Stop, Transcript};
use crate::{Fault, Verdict};

const GENERATED_CASES: usize = 300;
const SEED: u64 = 20_260_731;

/// The check of one exercise, whose answers are functions of type `A`.
///
/// ```no_run
/// fn base62(id: u64) -> String {
///     todo!("write {id} in base 62")
/// }
///
/// exercises::lesson_3::base62::CHECK.run(base62);
/// ```
pub struct Check<A: 'static> {
    /// Small cases, chosen to be worked by hand. The first is the example in the learner's file.
    pub(crate) examples: fn() -> Vec<Case<A>>,
    pub(crate) generate: fn(&mut Rng) -> Case<A>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests run it"))]
    pub(crate) solution: A,
    pub(crate) mistakes: &'static [Mistake<A>],
}

/// A wrong answer that people really give. It must not panic.
pub(crate) struct Mistake<A> {
    pub answer: A,
    pub misconception: &'static str,
}

/// A [`Check`] without its type, so that all can stand in one list.
pub(crate) trait Judge: fmt::Debug + Sync {
    fn judge(&self, transcript: &Transcript) -> Verdict;

    #[cfg(test)]
    fn specimens(&self) -> tests::Specimens;
}

impl<A: Copy + Send + Sync> Check<A> {
    /// Calls `answer` on every input, and prints the replies for `cargo xtask exercise` to judge.
    pub fn run(self, answer: A) {
        transcript::record(move || (self.cases().into_iter()).map(move |case| (case.call)(answer)));
    }

    /// Small cases come first, so that the first to fail is easy to follow.
    fn cases(&self) -> Vec<Case<A>> {
        let mut rng = Rng::with_seed(SEED);
        let mut generated: Vec<_> = (0..GENERATED_CASES)
            .map(|_| (self.generate)(&mut rng))
            .collect();
        generated.sort_by_key(Case::size);
        (self.examples)().into_iter().chain(generated).collect()
    }

    /// The mistake that the calls are most like, and the first case that shows it.
    fn diagnose(&self, cases: &[Case<A>], calls: &[Call]) -> Option<(usize, Cause)> {
        // One reply to everything matches mistakes only by chance.
        if calls.iter().all(|call| call.reply == calls[0].reply) {
            return None;
        }
        let likeness = |mistake: &Mistake<A>| {
            let replies = replies(cases, mistake.answer);
            let agrees = |&index: &usize| replies[index] == calls[index].reply;
            let exposing =
                (0..cases.len()).filter(|&index| replies[index] != cases[index].expected);
            let (shared, unshared): (Vec<_>, Vec<_>) = exposing.partition(agrees);
            let cause = Cause {
                misconception: mistake.misconception,
                differences: cases.len() - (0..cases.len()).filter(agrees).count(),
            };
            // A second mistake in the answer hides some of the first, so a third of it is enough.
            (2 * shared.len() > unshared.len()).then(|| (shared[0], cause))
        };
        let likely = self.mistakes.iter().filter_map(likeness);
        likely.min_by_key(|(_, cause)| cause.differences)
    }
}

struct Cause {
    misconception: &'static str,
    /// The cases in which the answer and the mistake give different results.
    differences: usize,
}

fn replies<A: Copy>(cases: &[Case<A>], answer: A) -> Vec<String> {
    cases.iter().map(|case| (case.call)(answer)).collect()
}

impl<A: Copy + Send + Sync> Judge for Check<A> {
    fn judge(&self, transcript: &Transcript) -> Verdict {
        let (cases, calls) = (self.cases(), &transcript.returned);
        let verdict = |case: &Case<A>, call: &Call, fault| Verdict {
            fault,
            inputs: cases.len(),
            arguments: case.arguments.clone(),
            expected: case.expected.clone(),
            printed: call.printed.trim_matches('\n').to_owned(),
        };

        if let Some(case) = cases.get(calls.len()) {
            let call = &transcript.unfinished;
            let fault = match transcript.stop {
                Stop::Panicked if calls.is_empty() && is_todo(call.reply) => Fault::NotStarted,
                Stop::Panicked => Fault::Panicked(call.reply.to_owned()),
                Stop::Stuck => Fault::Stuck,
                Stop::Crashed => Fault::Crashed,
            };
            return verdict(case, call, Some(fault));
        }

        let is_wrong = |&index: &usize| calls[index].reply != cases[index].expected;
        let wrong: Vec<usize> = (0..cases.len()).filter(is_wrong).collect();
        let Some(&first_wrong) = wrong.first() else {
            return verdict(&cases[0], &calls[0], None);
        };
        let (shown, cause) = self.diagnose(&cases, calls).unzip();
        let shown = shown.unwrap_or(first_wrong);
        let fault = Fault::Wrong {
            returned: calls[shown].reply.to_owned(),
            count: wrong.len(),
            misconception: cause.as_ref().map(|cause| cause.misconception),
            is_sure: cause.is_some_and(|cause| cause.differences == 0),
        };
        verdict(&cases[shown], &calls[shown], Some(fault))
    }

    #[cfg(test)]
    fn specimens(&self) -> tests::Specimens {
        let cases = self.cases();
        let of = |mistake: &Mistake<A>| (mistake.misconception, replies(&cases, mistake.answer));
        tests::Specimens {
            examples: (self.examples)().len(),
            solution: replies(&cases, self.solution),
            mistakes: self.mistakes.iter().map(of).collect(),
        }
    }
}

fn is_todo(panic: &str) -> bool {
    panic.starts_with("not yet implemented")
}

impl<A> fmt::Debug for Check<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
