//! What changed, in one sentence.

use super::{Comparison, LEAST_CHANGE, RegionChange};
use crate::analysis::Place;
use crate::analysis::diagnosis::wording::{length, mostly_in, quoted, times};
use crate::run::text::{counted, percent};

/// `computing` has the seconds of each processor of the second run in both runs, if they can be paired.
pub(super) fn of(comparison: &Comparison, computing: &[[f64; 2]], work: &[&RegionChange]) -> String {
    let groups: Vec<_> = comparison.changed.groups().map(|(place, _)| group(place, computing)).collect();
    if groups.is_empty() {
        return format!("{}{}.", durations(comparison), largest_change(comparison));
    }
    // Work that moves from some ranks to others changes no region's sum, and a lone region is no news.
    let all: f64 = work.iter().map(|region| region.delta_s.abs()).sum();
    let region = work.first().filter(|_| groups.len() == 1 && work.len() > 1 && all > 0.0);
    let region = Vec::from_iter(region.map(|region| (region.name.clone(), region.delta_s.abs() / all)));
    format!("{}: {}{}.", durations(comparison), groups.join(", and "), mostly_in(&region))
}

fn durations(&Comparison { runs, duration_s: [before, after], processors, .. }: &Comparison) -> String {
    let [a, b] = [0, 1].map(|side| match processors {
        [first, second] if first == second => runs[side].to_string(),
        _ => format!("{} on {}", runs[side], counted(processors[side].into(), "processor")),
    });
    let both = format!("({} against {})", length(after), length(before));
    match () {
        () if (after - before).abs() <= before * LEAST_CHANGE => format!("{b} takes as long as {a} {both}"),
        () if before.min(after) <= 0.0 => format!("{b} takes {} and {a} {}", length(after), length(before)),
        () if after > before => format!("{b} takes {} as long as {a} {both}", times(after / before)),
        () => format!("{b} is {} as fast as {a} {both}", times(before / after)),
    }
}

fn group(place: &Place, computing: &[[f64; 2]]) -> String {
    let sum = |side: usize| place.processors.iter().map(|&processor| computing[processor as usize][side]).sum::<f64>();
    let how_long = match (sum(0), sum(1)) {
        (0.0, _) => "only now".to_owned(),
        (_, 0.0) => "no more".to_owned(),
        (before, after) if after < before => format!("{} less", percent(1.0 - after / before)),
        (before, after) => format!("{} as long", times(after / before)),
    };
    format!("{} {} {how_long}", place.name, place.agreeing("computes", "compute"))
}

/// A region that both runs have says most. Runs from different tracers may share none, and then a band does.
fn largest_change(comparison: &Comparison) -> String {
    let whole: f64 = comparison.bands.iter().map(|band| band.time_s[0]).sum();
    let Some(band) = comparison.bands.first() else { return String::new() };
    if band.delta_s.abs() <= whole * LEAST_CHANGE {
        return ", and spends its time in the same way".to_owned();
    }
    let region = comparison.regions.iter().find(|region| region.only_in.is_none());
    let (name, delta) = match region.filter(|region| region.delta_s.abs() >= band.delta_s.abs() / 4.0) {
        Some(region) => (quoted(&region.name), region.delta_s),
        None => (format!("the {} band", band.band.name()), band.delta_s),
    };
    let summed = if comparison.processors == [1, 1] { "" } else { " over all processors" };
    format!(", with {} {} in {name}{summed}", length(delta.abs()), if delta > 0.0 { "more" } else { "less" })
}
