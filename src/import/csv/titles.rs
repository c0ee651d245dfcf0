//! The titles of columns, and which of them fit a role.

use super::units;
use crate::run::time::TimeUnit;

const LONGEST_TITLE: usize = 80;

/// The titles that a role goes by, the best first, and the words that may stand before or after them.
#[derive(Clone, Copy)]
pub(super) struct Role {
    titles: &'static str,
    before: &'static str,
    after: &'static str,
}

impl Role {
    /// As in `start time`.
    pub const fn of_time(titles: &'static str) -> Self {
        Self { titles, before: "timestamp time ts t mpi", after: "timestamp time ts at" }
    }

    /// As in `MPI process` and `thread id`.
    pub const fn of_label(titles: &'static str) -> Self {
        Self { titles, before: "mpi world my", after: "id name number num no index idx" }
    }
}

pub(super) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

#[derive(Default)]
pub(in crate::import) struct Title {
    /// In lower case, without the unit and without punctuation.
    pub words: Vec<String>,
    pub joined: String,
    pub unit: Option<TimeUnit>,
}

impl Title {
    pub fn of(cell: &[u8]) -> Self {
        let mut words = words(&String::from_utf8_lossy(&cell[..cell.len().min(LONGEST_TITLE)]));
        let unit = words.last().and_then(|word| units::named(word)).filter(|_| words.len() > 1);
        words.pop_if(|_| unit.is_some());
        words.pop_if(|word| unit.is_some() && word == "in");
        Self { joined: words.concat(), words, unit }
    }

    /// Lower is better. A title that is a known word goes before one that only holds it.
    pub(super) fn fit(&self, role: Role) -> Option<usize> {
        role.titles.split(' ').enumerate().find_map(|(place, word)| {
            let holds = self.joined.strip_prefix(word).is_some_and(|rest| is_among(role.after, rest))
                || self.joined.strip_suffix(word).is_some_and(|rest| is_among(role.before, rest));
            (holds || self.joined == word).then_some(2 * place + usize::from(holds))
        })
    }

    pub fn has_any(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(list, word))
    }
}

/// The words of a title in lower case. `StartNs` has two.
pub(super) fn words(title: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut run_of_small = 0;
    for letter in title.chars() {
        // After one small letter it is a unit, as in `mS`.
        spaced.extend((letter.is_uppercase() && run_of_small > 1).then_some(' '));
        run_of_small = if letter.is_lowercase() { run_of_small + 1 } else { 0 };
        spaced.extend(letter.to_lowercase());
    }
    let is_mark = |letter: char| letter.is_whitespace() || "_-()（）[]{}<>/.,;=:#*'\"\u{feff}\u{200b}".contains(letter);
    spaced.split(is_mark).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
