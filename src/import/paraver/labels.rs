//! The names in a `.pcf` and in a `.row`.

use foldhash::HashMap;

type Names = HashMap<u64, Box<str>>;

/// What a `.pcf` calls states, types of events and their values.
#[derive(Default)]
pub(super) struct Labels {
    states: Names,
    /// Each label with the index of its values, which the types of one block share.
    types: HashMap<u64, (Box<str>, usize)>,
    values: Vec<Names>,
}

impl Labels {
    pub fn parse(text: &str) -> Self {
        let mut labels = Self::default();
        let mut block = String::new();
        for line in text.lines() {
            let (first, rest) = first_word(line);
            if first.starts_with(char::is_alphabetic) && !first.eq_ignore_ascii_case("PRECISION") {
                block = first.to_ascii_uppercase();
                labels.values.extend((block == "EVENT_TYPE").then(Names::default));
            } else if let Some(number) = number(first) {
                labels.add(&block, number, rest);
            }
        }
        labels
    }

    fn add(&mut self, block: &str, first: u64, rest: &str) {
        match (block, self.values.last_mut()) {
            _ if rest.is_empty() => {}
            ("STATES", _) => _ = self.states.insert(first, rest.into()),
            ("VALUES", Some(values)) => _ = values.insert(first, in_full(rest).into()),
            ("EVENT_TYPE", _) => {
                let (event_type, label) = first_word(rest);
                self.types.extend(number(event_type).map(|number| (number, (label.into(), self.values.len() - 1))));
            }
            _ => {}
        }
    }

    pub fn state(&self, state: u64) -> Option<&str> {
        self.states.get(&state).map(AsRef::as_ref)
    }

    pub fn event_type(&self, event_type: u64) -> Option<&str> {
        self.types.get(&event_type).map(|(label, _)| label.as_ref()).filter(|label| !label.is_empty())
    }

    pub fn has_values(&self, event_type: u64) -> bool {
        self.types.get(&event_type).is_some_and(|&(_, values)| !self.values[values].is_empty())
    }

    pub fn value(&self, event_type: u64, value: u64) -> Option<&str> {
        self.values[self.types.get(&event_type)?.1].get(&value).map(AsRef::as_ref)
    }

    /// The file and the line in a label such as `92 (solver.c, libsolver.so)`.
    pub fn source(&self, event_type: u64, value: u64) -> Option<(&str, u32)> {
        let (line, place) = first_word(self.value(event_type, value)?);
        let file = place.strip_prefix('(')?.split([',', ')']).next()?;
        Some((file, line.parse().ok().filter(|&line| line > 0)?))
    }
}

fn number(word: &str) -> Option<u64> {
    super::record::any_number(word.as_bytes())
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Extrae writes a long name as `its_star..its_end [its_start_and_its_end]`.
fn in_full(label: &str) -> &str {
    let parts = label.strip_suffix(']').and_then(|label| label.split_once(" ["));
    parts.filter(|(short, _)| short.contains("..")).map_or(label, |(_, full)| full)
}

/// What a `.row` calls nodes and threads, in the order of the header.
#[derive(Default)]
pub(super) struct RowNames {
    pub nodes: Vec<String>,
    pub threads: Vec<String>,
}

impl RowNames {
    pub fn parse(text: &str) -> Self {
        let mut names = Self::default();
        let mut level = String::new();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match (first_word(line), level.as_str()) {
                ((word, rest), _) if word.eq_ignore_ascii_case("LEVEL") => level = first_word(rest).0.to_uppercase(),
                (_, "NODE") => names.nodes.push(line.to_owned()),
                (_, "THREAD") => names.threads.push(line.to_owned()),
                _ => {}
            }
        }
        names
    }
}
