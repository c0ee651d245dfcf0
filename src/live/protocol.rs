//! The lines that a client sends.

use super::{Refusal, limits, refuse_unless};
use crate::run::text::{shortened, whole_number};
use crate::run::time::TimeUnit;
use crate::run::{self, Band, GridShape, Nanos};

/// Integrals over years of larger values would be infinite.
const LARGEST_VALUE: f64 = 1e100;

#[derive(Debug, PartialEq)]
pub(super) enum Line<'a> {
    Blank,
    Hello { token: &'a str, rank: u32, ranks: u32, host: &'a str },
    Grid(GridShape),
    Time { time: Nanos, calls: u64, band: Option<Band>, path: &'a str },
    Sent { peer: Option<u32>, count: u64, bytes: u64 },
    Metric { value: f64, name: &'a str },
    Knob { range: [f64; 2], value: f64, name: &'a str },
    Mark(&'a str),
    Dropped(u64),
    Report(Option<Nanos>),
    Bye,
}

/// What is left of a line.
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    fn next(&mut self) -> &'a str {
        let (word, rest) = self.0.split_at(memchr::memchr2(b' ', b'\t', self.0.as_bytes()).unwrap_or(self.0.len()));
        self.0 = rest.trim_ascii_start();
        word
    }

    fn read<T>(&mut self, what: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T, Refusal> {
        let word = self.next();
        parse(word).ok_or_else(|| match word {
            "" => format!("{what} is missing"),
            _ => format!("{:?} is not {what}", shortened(word, 24)),
        })
    }

    fn count(&mut self, what: &str) -> Result<u64, Refusal> {
        self.read(what, |word| whole_number(word.as_bytes()))
    }

    fn seconds(&mut self, most: Nanos) -> Result<Nanos, Refusal> {
        let parse = |word: &str| TimeUnit::S.parse(word.as_bytes()).filter(|time| (0..=most).contains(time));
        self.read("a number of seconds", parse)
    }

    fn value(&mut self) -> Result<f64, Refusal> {
        let parse = |word: &str| word.replace(',', ".").parse().ok().filter(|value: &f64| value.abs() <= LARGEST_VALUE);
        self.read("a number of up to 1e100", parse)
    }

    fn name(&mut self) -> Result<&'a str, Refusal> {
        Some(std::mem::take(&mut self.0))
            .filter(|name| !name.is_empty())
            .ok_or_else(|| "the name is missing".to_owned())
    }

    fn hello(&mut self) -> Result<Line<'a>, Refusal> {
        // No refusal quotes a word of this line, as it may be a misplaced token.
        let (token, mut number) = (self.next(), || self.next().parse::<u32>().ok());
        let (rank, ranks) = number().zip(number()).ok_or("write it as: hello TOKEN RANK RANKS HOST")?;
        refuse_unless(ranks <= limits::RANKS, || format!("more than {} ranks", limits::RANKS))?;
        refuse_unless(rank < ranks, || format!("there is no rank {rank} among {ranks}, which count from 0"))?;
        Ok(Line::Hello { token, rank, ranks, host: std::mem::take(&mut self.0) })
    }
}

fn band(word: &str) -> Option<Band> {
    Band::ALL.into_iter().find(|band| band.name().eq_ignore_ascii_case(word))
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Refusal> {
        let mut words = Words(text.trim_start_matches('\u{feff}').trim_ascii());
        let first = words.next();
        let is = |keyword: &str| first.eq_ignore_ascii_case(keyword);
        let line = match () {
            () if is("time") => Self::Time {
                time: words.seconds(run::limits::DURATION)?,
                calls: words.count("a number of calls")?,
                band: words.read("a band or auto", |word| {
                    if word.eq_ignore_ascii_case("auto") { Some(None) } else { band(word).map(Some) }
                })?,
                path: words.name()?,
            },
            () if is("sent") => Self::Sent {
                peer: words
                    .read("a rank or -", |word| if word == "-" { Some(None) } else { word.parse().ok().map(Some) })?,
                count: words.count("a number of messages")?,
                bytes: words.count("a number of bytes")?,
            },
            () if is("report") => Self::Report((!words.0.is_empty()).then(|| words.seconds(Nanos::MAX)).transpose()?),
            () if is("metric") => Self::Metric { value: words.value()?, name: words.name()? },
            () if is("knob") => {
                let (range, value) = ([words.value()?, words.value()?], words.value()?);
                let is_sound = range[0] < range[1] && (range[0]..=range[1]).contains(&value);
                refuse_unless(is_sound, || "a knob's value must lie in a range that rises".to_owned())?;
                Self::Knob { range, value, name: words.name()? }
            }
            () if is("mark") => Self::Mark(words.name()?),
            () if is("dropped") => Self::Dropped(words.count("a number of reports")?),
            () if is("grid") => Self::Grid(words.read("a grid such as 8x4", |word| word.parse().ok())?),
            () if is("hello") => words.hello()?,
            () if is("bye") => Self::Bye,
            () if first.is_empty() => Self::Blank,
            () => return Err(format!("{:?} is no word of the protocol", shortened(first, 12))),
        };
        refuse_unless(words.0.is_empty(), || format!("{:?} is one word too many", shortened(words.0, 12)))?;
        Ok(line)
    }
}
