//! Choosing one of a file's columns or series, by the name that the user gave with `--column`.

use lesson_io::{list_names, quote};

/// Returns the index of the candidate whose name is `wanted`. If the user gave no name, there must
/// be exactly one candidate.
///
/// Each candidate is a list of its names, such as `{job="api"}` and `api`. Messages show the first
/// name, and call the candidates by `noun`: "column" or "series".
pub fn choose(
    candidates: &[Vec<String>],
    wanted: Option<&str>,
    noun: &str,
) -> Result<usize, String> {
    if candidates.is_empty() {
        return Err(format!("it holds no {noun} of values"));
    }
    let problem = match wanted {
        None if candidates.len() == 1 => return Ok(0),
        None => format!("it holds more than one {noun}"),
        Some(wanted) => {
            // Look for an exact match first. If there is none, look again and ignore case.
            let mut found = find_all(candidates, |name| name == wanted.trim());
            if found.is_empty() {
                found = find_all(candidates, |name| equal_ignoring_case(name, wanted));
            }
            match found.len() {
                0 => format!("no {noun} is named {}", quote(wanted)),
                1 => return Ok(found[0]),
                _ => format!("more than one {noun} is named {}", quote(wanted)),
            }
        }
    };
    let choices = list_names(candidates.iter().map(|names| names[0].as_str()));
    Err(format!("{problem}: choose with --column among {choices}"))
}

/// The indices of the candidates that have a name for which `is_match` is true.
fn find_all(candidates: &[Vec<String>], is_match: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..candidates.len())
        .filter(|&index| candidates[index].iter().any(|name| is_match(name)))
        .collect()
}

pub fn equal_ignoring_case(name: &str, wanted: &str) -> bool {
    name.to_lowercase() == wanted.trim().to_lowercase()
}
