//! One thin reader per format, and the simulator. All of them feed the [`Builder`].

mod fields;
mod input;
mod line_blocks;
mod paje;
pub mod simulate;

use std::fs::File;

use self::input::Input;
use crate::run::builder::Builder;
use crate::run::time::TimeUnit;
use crate::run::{BandRules, Error, Progress, Result, store};

/// A trace format that can be read.
struct Format {
    /// Its name in `summary`.
    name: &'static str,
    /// Its name for people, and what a file of it starts with.
    about: &'static str,
    recognises: fn(head: &[u8]) -> bool,
    read: fn(Input, Option<TimeUnit>, &mut Builder) -> Result<()>,
}

const FORMATS: &[Format] = &[paje::FORMAT];

/// Reads a trace of any known format, compressed or not. `unit` is for formats that state none.
pub fn read(file: File, rules: BandRules, unit: Option<TimeUnit>, progress: &Progress) -> Result<Builder> {
    let input = Input::new(file, progress)?;
    let Some(format) = FORMATS.iter().find(|format| (format.recognises)(input.head())) else {
        return Err(Error::Invalid(why_unreadable(&input)));
    };
    let mut builder = Builder::new(format.name, rules);
    (format.read)(input, unit, &mut builder)?;
    Ok(builder)
}

fn why_unreadable(input: &Input) -> String {
    let head = input.head();
    let what = match head {
        _ if input.is_cut_short() => return "the compressed file ends before any record does".to_owned(),
        _ if head.trim_ascii().is_empty() => return "the file is empty".to_owned(),
        _ if head.starts_with(store::MAGIC) => {
            return "a prepared run opens only as a plain file, not compressed or piped".to_owned();
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return "it is UTF-16 text; save it as UTF-8".to_owned(),
        _ if head.contains(&0) => "it holds binary data of no known trace format",
        _ => "it is text of no known trace format",
    };
    let known: Vec<_> = FORMATS.iter().map(|format| format.about).collect();
    format!("{what}. tracescape reads {}, plain, gzip or zstd, and its own .tscape runs", known.join(", "))
}
