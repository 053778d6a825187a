//! Finding an exercise by whatever the learner calls it.

use exercises::{ALL, Exercise};

/// Takes a number, a name or part of one, or the path of the exercise's file.
pub(super) fn find(text: &str) -> Result<&'static Exercise, String> {
    let typed = text.to_lowercase();
    let file = typed.trim().rsplit(['/', '\\']).next().unwrap_or_default();
    let wanted = file.trim_end_matches(".rs").replace(['-', ' '], "_");
    let is_meant = |exercise: &&Exercise| match wanted.parse::<usize>() {
        Ok(number) => exercise.number == number,
        Err(_) => !wanted.is_empty() && exercise.program().contains(&wanted),
    };
    let found: Vec<_> = ALL.iter().filter(is_meant).collect();
    match found[..] {
        [exercise] => Ok(exercise),
        [] => Err(format!(
            "there is no such exercise: give a number from 1 to {}, or a name from \
             `cargo xtask exercise list`",
            ALL.len()
        )),
        _ => {
            let names: Vec<_> = found.iter().map(|exercise| exercise.name).collect();
            Err(format!("it could be {}", names.join(" or ")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_exercise_answers_to_its_number_name_and_file() {
        for exercise in &ALL {
            let (number, name) = (exercise.number, exercise.name);
            for text in [
                number.to_string(),
                format!(" {number:02} "),
                name.to_owned(),
                name.to_uppercase().replace('_', "-"),
                format!("{number} {name}"),
                exercise.task_file(),
                exercise.task_file().replace('/', "\\"),
            ] {
                assert_eq!(find(&text).map(|found| found.number), Ok(number), "{text}");
            }
        }
    }

    #[test]
    fn part_of_a_name_must_fit_only_one() {
        assert_eq!(find("drain").unwrap().name, "rate_to_drain");
        assert_eq!(
            find("trim").unwrap_err(),
            "it could be capped_trim or trim_roughly"
        );
        for text in ["", "0", "16", "tea"] {
            assert!(find(text).unwrap_err().contains("from 1 to 15"), "{text}");
        }
    }
}
