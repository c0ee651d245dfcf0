//! An array that is spread over the grid, and who owns which of its elements. Indexes count from 0.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::run::text::{serde_as_text, shortened};
use crate::run::{GridShape, limits};

const MOST_ELEMENTS: u64 = 1 << 60;

/// How one dimension is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    /// Not at all.
    Whole,
    /// Into one piece for each processor.
    Block,
    /// Into pieces of this size, which are dealt out in turn.
    Cyclic(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Dimension {
    length: u64,
    rule: Rule,
    /// The name of the axis that it is spread along, if not the next free one.
    axis: Option<String>,
}

/// An array's shape and distribution: `1000x800:block,cyclic(16)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distribution(Vec<Dimension>);

/// One dimension of an array on a grid. Every rule comes down to dealing out pieces in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deal {
    /// The number of indexes.
    pub length: u64,
    /// How many of them stay together.
    pub piece: u64,
    /// The axis that they are dealt along.
    pub axis: Option<usize>,
    /// The coordinates that they are dealt to.
    pub takers: Range<u32>,
}

impl Deal {
    /// After how many indexes the first taker has its turn again.
    pub fn round(&self) -> u64 {
        self.piece.saturating_mul(self.takers.len() as u64)
    }

    /// The coordinate that owns `index`.
    pub fn owner(&self, index: u64) -> u32 {
        self.takers.start + (index / self.piece % self.takers.len() as u64) as u32
    }

    /// Which of its owner's indexes `index` is.
    pub fn local(&self, index: u64) -> u64 {
        index / self.round() * self.piece + index % self.piece
    }

    fn first_of(&self, cell: u32, grid: &GridShape) -> u64 {
        let turn = self.axis.map_or(0, |axis| grid.coordinate(cell, axis) - self.takers.start);
        self.piece.saturating_mul(turn.into())
    }

    /// How many pieces `cell` has.
    pub fn pieces(&self, cell: u32, grid: &GridShape) -> u64 {
        self.length.saturating_sub(self.first_of(cell, grid)).div_ceil(self.round())
    }

    /// The indexes that `cell` gets in one of the rounds in which it gets any.
    pub fn piece_in(&self, round: u64, cell: u32, grid: &GridShape) -> Range<u64> {
        let first = self.first_of(cell, grid) + round * self.round();
        first..(first + self.piece).min(self.length)
    }

    /// How many indexes `cell` has.
    pub fn count(&self, cell: u32, grid: &GridShape) -> u64 {
        self.pieces(cell, grid).checked_sub(1).map_or(0, |last| self.local(self.piece_in(last, cell, grid).end - 1) + 1)
    }

    /// The indexes of `cell`, which has some, in words: `16–31, 80–95 … 784–799`.
    pub fn words(&self, cell: u32, grid: &GridShape) -> String {
        let piece = |round| match self.piece_in(round, cell, grid) {
            Range { start, end } if start + 1 == end => start.to_string(),
            Range { start, end } => format!("{start}–{}", end - 1),
        };
        match self.pieces(cell, grid) {
            pieces @ ..=4 => (0..pieces).map(piece).collect::<Vec<_>>().join(", "),
            pieces => format!("{}, {} … {}", piece(0), piece(1), piece(pieces - 1)),
        }
    }
}

impl Distribution {
    /// Each dimension on `grid`. Along an axis that none is spread along, all processors have a copy.
    pub fn on(&self, grid: &GridShape) -> Result<Vec<Deal>, String> {
        let is_free = |&axis: &usize| self.0.iter().all(|each| each.axis != Some(grid.axis_name(axis)));
        let mut free = (0..grid.sizes().len()).filter(is_free);
        let too_few = || format!("the grid {grid} has too few axes: write * for a dimension that is not distributed");
        let deal = |&Dimension { length, rule, ref axis }: &Dimension| {
            let axis = match (rule, axis) {
                (Rule::Whole, _) => None,
                (_, Some(name)) => Some(grid.axis_called(name).ok_or(format!("the grid {grid} has no axis {name}"))?),
                (_, None) => Some(free.next().ok_or_else(too_few)?),
            };
            let takers = axis.map_or(0..1, |axis| grid.span(axis));
            let piece = match rule {
                Rule::Cyclic(size) if takers.len() > 1 => size.min(length),
                _ => length.div_ceil(takers.len() as u64),
            };
            Ok(Deal { length, piece, axis, takers })
        };
        self.0.iter().map(deal).collect()
    }

    /// Checks that the array has an element with these indexes.
    pub fn check_has(&self, element: &[u64]) -> Result<(), String> {
        let has = element.len() == self.0.len() && self.0.iter().zip(element).all(|(each, &index)| index < each.length);
        let last: Vec<_> = self.0.iter().map(|each| (each.length - 1).to_string()).collect();
        has.then_some(()).ok_or_else(|| format!("the array has no such element: its last is {}", last.join(",")))
    }
}

/// A rule, and the axis after its `@`.
fn parse_rule(text: &str) -> Option<(Rule, Option<String>)> {
    let (rule, axis) = match text.split_once('@') {
        Some((rule, axis)) => (rule, Some(GridShape::parse_axis_name(axis)?)),
        None => (text, None),
    };
    let rule = rule.replace([' ', '-', '_'], "");
    let rule = match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some(("cyclic" | "block" | "blockcyclic", size)) if !text.contains("(-") => {
            Rule::Cyclic(size.parse().ok().filter(|&size| size > 0)?)
        }
        _ if rule == "block" => Rule::Block,
        _ if rule == "cyclic" => Rule::Cyclic(1),
        _ if matches!(&*rule, "*" | "none" | "whole") && axis.is_none() => Rule::Whole,
        _ => return None,
    };
    Some((rule, axis))
}

impl FromStr for Distribution {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let (shape, rules) = lower.split_once(':').map_or((&*lower, None), |(shape, rules)| (shape, Some(rules)));
        let lengths = shape.split(['x', '×', '*']).map(|size| size.trim().parse().ok().filter(|&size: &u64| size > 0));
        let lengths: Vec<_> = lengths.collect::<Option<_>>().ok_or("write an array as in 1000x800:block,cyclic(16)")?;
        let elements = lengths.iter().fold(1_u64, |elements, &length| elements.saturating_mul(length));
        if lengths.len() > limits::GRID_AXES + 1 || elements > MOST_ELEMENTS {
            return Err(format!("an array has up to {} dimensions and 2^60 elements", limits::GRID_AXES + 1));
        }
        let rules: Vec<_> = rules.map_or(vec!["block"; lengths.len()], |rules| rules.split(',').collect());
        if rules.len() != lengths.len() {
            return Err(format!("the array needs a distribution for each dimension, and has {}", lengths.len()));
        }
        let mut dimensions: Vec<Dimension> = Vec::new();
        for (length, rule) in lengths.into_iter().zip(rules) {
            let unknown =
                || format!("{:?} is no distribution: write block, cyclic, cyclic(16) or *", shortened(rule.trim(), 40));
            let (rule, axis) = parse_rule(rule).ok_or_else(unknown)?;
            if let Some(name) = axis.as_ref().filter(|_| dimensions.iter().any(|other| other.axis == axis)) {
                return Err(format!("two dimensions are spread along {name}"));
            }
            dimensions.push(Dimension { length, rule, axis });
        }
        Ok(Self(dimensions))
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = |each: &Dimension| {
            let rule = match each.rule {
                Rule::Whole => "*".to_owned(),
                Rule::Block => "block".to_owned(),
                Rule::Cyclic(1) => "cyclic".to_owned(),
                Rule::Cyclic(size) => format!("cyclic({size})"),
            };
            rule + &each.axis.as_ref().map(|name| format!("@{name}")).unwrap_or_default()
        };
        let lengths: Vec<_> = self.0.iter().map(|each| each.length.to_string()).collect();
        write!(f, "{}:{}", lengths.join("x"), self.0.iter().map(rule).collect::<Vec<_>>().join(","))
    }
}

serde_as_text!(Distribution);
