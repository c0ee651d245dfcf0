//! Aliases and names.

use foldhash::HashMap;

/// The words by which things of one sort are referred to. An alias goes before a name.
#[derive(Default)]
pub(super) struct Words {
    /// For each alias and each name: the thing's index, and whether a record has used the word.
    tables: [HashMap<Box<[u8]>, (usize, bool)>; 2],
}

impl Words {
    pub fn find(&mut self, word: &[u8]) -> Option<usize> {
        let (index, used) = self.tables.iter_mut().find_map(|table| table.get_mut(word))?;
        *used = true;
        Some(*index)
    }

    /// The thing whose name is `word`, which does not count as a use.
    pub fn named(&self, word: &[u8]) -> Option<usize> {
        self.tables[1].get(word).map(|&(index, _)| index)
    }

    /// Returns whether this changes the meaning of a word that has been used.
    pub fn define(&mut self, alias: &[u8], name: &[u8], index: usize) -> bool {
        let [aliases, names] = &mut self.tables;
        let was_used = |entry: Option<(usize, bool)>| entry.is_some_and(|(_, used)| used);
        let mut changed = was_used(names.insert(name.into(), (index, false)));
        if !alias.is_empty() {
            changed |= was_used(names.get(alias).copied());
            changed |= was_used(aliases.insert(alias.into(), (index, false)));
        }
        changed
    }
}
