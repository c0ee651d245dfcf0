//! The forest on the machine's layout: a row for each host, which tells a slow node from a slow part of the domain.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::floorplan::Floorplan;
use super::ground;
use crate::run::text::{counted, elided, grouped};
use crate::run::{Machine, Run};
use crate::views::highlights::Highlights;
use crate::views::palette::{self, Colour};
use crate::views::{Drawing, Label, LabelStyle};

/// Of more hosts, only the lit ones are named.
const MOST_NAMED: usize = 256;
const MOST_LIT_NAMED: usize = 32;
const MOST_CALLOUTS: usize = 3;

/// Whether the hosts are many and have a rank each, so that rows of their own would be mostly aisle.
pub(super) fn is_a_cell_each(machine: &Machine) -> bool {
    machine.grid.sizes()[0] > 1 && machine.grid.sizes()[2] == 1
}

/// The axes of the machine's grid that run across and deep.
pub(super) fn plane(machine: &Machine) -> [usize; 2] {
    if is_a_cell_each(machine) { [1, 0] } else { [2, 1] }
}

fn name(run: &Run, machine: &Machine, host: u32) -> String {
    let name = run.host_name(machine.hosts[host as usize]).unwrap_or("unknown host");
    let is_address = name.starts_with(|c: char| c.is_ascii_digit());
    elided(name.split_once('.').filter(|_| !is_address).map_or(name, |(own, _domain)| own), 18)
}

/// The first and the last host of a `group`.
pub(super) fn group_name(run: &Run, machine: &Machine, group: u32) -> String {
    let (size, last) = (machine.grid.sizes()[1], machine.hosts.len() as u32 - 1);
    [group * size, (group + 1) * size - 1].map(|host| name(run, machine, host.min(last))).join(" … ")
}

/// Names the hosts, and returns what their lit ranks say about the machine.
pub(super) fn draw(
    drawing: &mut Drawing,
    plan: &Floorplan<'_>,
    run: &Run,
    highlights: &Highlights<'_>,
) -> Option<(String, Colour)> {
    let machine = plan.machine?;
    let cell_of = |processor: u32| run.processors()[processor as usize].cell;
    let mut lit_cells: Vec<_> = highlights.standing.outliers.iter().map(|&processor| cell_of(processor)).collect();
    lit_cells.sort_unstable();
    lit_cells.dedup();
    let mut lit = BTreeMap::<u32, u32>::new();
    for &cell in &lit_cells {
        *lit.entry(machine.host_of(cell)).or_default() += 1;
    }

    let style = if is_a_cell_each(machine) { LabelStyle::Callout } else { LabelStyle::Name };
    let label = |host: u32, style| {
        let (layer, place) = plan.locate(cell_of(machine.hosts[host as usize]));
        plan.turn_of(layer)?;
        let (at, text) = (plan.point(layer, place.as_vec2() + Vec2::Y * 0.5), name(run, machine, host));
        Some(match style {
            LabelStyle::Callout => Label::new(style, text, at + Vec3::new(plan.cell / 2.0, plan.height, 0.0), Vec3::Y),
            _ => Label { is_flush: true, ..Label::new(style, text, at - Vec3::X * ground::rim(plan), Vec3::NEG_X) },
        })
    };
    let most = if style == LabelStyle::Callout { MOST_CALLOUTS } else { MOST_LIT_NAMED };
    let named_in_red = lit.keys().filter(|_| lit.len() <= most).filter_map(|&host| label(host, style));
    drawing.labels.extend(named_in_red.map(|label| Label { colour: palette::OUTLIER_TEXT, ..label }));
    if machine.hosts.len() <= MOST_NAMED && !is_a_cell_each(machine) {
        drawing.labels.extend((0..machine.hosts.len() as u32).filter_map(|host| label(host, LabelStyle::Tick)));
    }

    let &first = lit.keys().next()?;
    let there = (0..run.ranks()).filter(|&cell| lit.contains_key(&machine.host_of(cell))).count();
    let hosts = if lit.len() == 1 { name(run, machine, first) } else { counted(lit.len() as u64, "host") };
    let sentence = match there {
        _ if machine.hosts.len() == 1 => format!("All ranks are on {hosts}, so no hosts can be compared."),
        _ if there == lit.len() => {
            "Each lit rank has a host to itself, so a slow host cannot be told from a slow rank.".to_owned()
        }
        _ if there == lit_cells.len() => {
            format!("Every rank on {hosts} is lit, and no other: the machine may be at fault.")
        }
        _ => format!(
            "{} of the {} ranks on {hosts} are not lit, which speaks against a slow host.",
            grouped((there - lit_cells.len()) as u64),
            grouped(there as u64)
        ),
    };
    Some((sentence, palette::TEXT))
}
