//! What the user can turn, and the marks that it leaves in time.

use std::collections::BTreeSet;

use super::names::shown;
use super::{Refusal, limits, make_room};
use crate::run::Nanos;
use crate::run::text::significant;

/// Changes of one knob that follow each other so quickly are one turn, and get one mark.
const ONE_TURN: Nanos = 1_000_000_000;

/// A number in a program that the user can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    /// What the program calls it.
    pub name: String,
    /// Its lowest and its highest value.
    pub range: [f64; 2],
    /// What the program last said that it works with.
    pub value: f64,
    /// What the user has last asked for.
    pub wanted: Option<f64>,
}

impl Knob {
    /// Its name, fit to be shown.
    pub fn title(&self) -> String {
        shown(&self.name)
    }

    /// The line that tells a client what is wanted, if anything is.
    pub(super) fn order(&self) -> Option<String> {
        Some(format!("set {:?} {}\n", self.wanted?, self.name))
    }
}

#[derive(Default)]
pub(super) struct Knobs {
    pub list: Vec<Knob>,
    /// Each knob's index, with a connected rank that has it.
    holders: BTreeSet<(usize, u32)>,
    pub marks: Vec<(Nanos, String)>,
    /// The knob that the last mark is of.
    last_turned: Option<usize>,
}

impl Knobs {
    /// The lowest rank that has a knob speaks for all. One that is new to it gets the line that it has missed.
    pub fn declare(&mut self, rank: u32, new: Knob, now: Nanos) -> Result<Option<String>, Refusal> {
        let known = self.list.iter().position(|knob| knob.name == new.name);
        let index = known.unwrap_or(self.list.len());
        let is_new_to_it = !self.holders.contains(&(index, rank));
        if is_new_to_it {
            let held = (0..self.list.len()).filter(|&each| self.holders.contains(&(each, rank)));
            make_room(held.count(), limits::KNOBS_OF_A_RANK, "knobs on one rank")?;
            make_room(index, limits::KNOBS, "knobs")?;
            self.holders.insert((index, rank));
            self.list.extend(known.is_none().then(|| new.clone()));
        }
        if self.holders_of(index).next() == Some(rank) {
            let knob = &mut self.list[index];
            let has_changed = knob.value.to_bits() != new.value.to_bits();
            *knob = Knob { wanted: knob.wanted.map(|wanted| wanted.clamp(new.range[0], new.range[1])), ..new };
            if has_changed {
                let text = format!("{} = {}", knob.title(), significant(knob.value, 4));
                self.marks.pop_if(|last| self.last_turned == Some(index) && now - last.0 < ONE_TURN);
                self.mark(now, text);
                self.last_turned = Some(index);
            }
        }
        Ok(self.list[index].order().filter(|_| is_new_to_it))
    }

    pub fn mark(&mut self, now: Nanos, text: String) {
        if self.marks.len() == limits::MARKS {
            self.marks.remove(0);
        }
        self.marks.push((now, text));
        self.last_turned = None;
    }

    fn holders_of(&self, index: usize) -> impl Iterator<Item = u32> {
        self.holders.range((index, 0)..(index + 1, 0)).map(|holder| holder.1)
    }

    /// Returns the line to send, and the ranks to send it to.
    pub fn turn(&mut self, name: &str, value: f64) -> Option<(String, Vec<u32>)> {
        let index = self.list.iter().position(|knob| knob.name == name).filter(|_| !value.is_nan())?;
        let knob = &mut self.list[index];
        knob.wanted = Some(value.clamp(knob.range[0], knob.range[1]));
        Some((knob.order()?, self.holders_of(index).collect()))
    }

    pub fn leave(&mut self, rank: u32) {
        for index in 0..self.list.len() {
            self.holders.remove(&(index, rank));
        }
    }
}
