//! What to tell someone whose file is not read.

use super::FORMATS;
use super::input::Input;
use crate::run::store;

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
    let head = input.head();
    let starts = |magics: &[&[u8]]| magics.iter().any(|magic| head.starts_with(magic));
    let has = |word: &str| memchr::memmem::find(head, word.as_bytes()).is_some();
    Some(match head {
        _ if starts(&[store::MAGIC]) => {
            "a prepared run opens only by its own name, not compressed, piped or in a folder"
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16 text; save it as UTF-8",
        _ => return None,
    })
}
