//! What to tell someone whose file is not read.

mod known;
mod signatures;

use super::FORMATS;
use super::input::Input;

pub(super) fn why(input: &Input) -> String {
    let head = input.head();
    match advice(input) {
        Some(advice) => advice.to_owned(),
        None if input.is_cut_short() => "the compressed file ends before any record does".to_owned(),
        None if head.trim_ascii().is_empty() => "the file is empty".to_owned(),
        None if head.contains(&0) => format!("it holds binary data of no known trace format. {}", what_is_read()),
        None => format!("it is text of no known trace format. {}", what_is_read()),
    }
}

pub(super) fn what_is_read() -> String {
    let known: Vec<_> = FORMATS.iter().map(|format| format.about).collect();
    format!("tracescape reads {}, and its own .tscape runs", known.join(", "))
}

/// For a file of a kind that is known but not read: its name, and the way to one that is.
pub(super) fn advice(input: &Input) -> Option<&'static str> {
    known::KNOWN.iter().find(|known| (known.recognises)(input.head())).map(|known| known.advice)
}

#[cfg(test)]
mod tests;
