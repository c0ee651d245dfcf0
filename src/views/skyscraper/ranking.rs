//! Ranks rooms by how much they reveal: how clearly the outliers stand apart, and how much the others differ.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::plan::{Address, Plan};
use crate::analysis::Metric;
use crate::run::Result;
use crate::views::Inputs;
use crate::views::rooms::{Cloud, Room, Style};

const MOST_ASKED: usize = 2048;
/// Variety is measured on a lattice of this many cells a side.
const SIDE: usize = 6;

/// The rooms that are no mirror images, the most revealing first. It holds still during play, since it is judged on
/// the totals of the range, or of the part of it in which the first finding holds.
pub(super) fn of(inputs: &Inputs<'_>, metrics: &[Metric], style: &Style) -> Result<Arc<[Address]>> {
    let (subject, range) = (inputs.subject, inputs.moment.range);
    subject.rankings.get((metrics.to_vec(), style.log.clone(), range, inputs.moment.interval), || {
        let fault = subject.diagnosis.findings.first().and_then(|finding| finding.when).map(|when| range.clip(when));
        let range = fault.filter(|fault| fault.length() > 0).unwrap_or(range);
        let (moment, selection) = (inputs.moment.totals_of(range), &BTreeSet::new());
        let inputs = Inputs { moment, selection, finding: None, ..*inputs };
        let cloud = Cloud::measure(&inputs, metrics, style)?;
        let (lit, rest) = cloud.present().partition::<Vec<_>, _>(|&processor| cloud.highlights.is_outlier(processor));
        let groups =
            [lit, rest].map(|group| group.iter().copied().step_by((group.len() / MOST_ASKED) | 1).collect::<Vec<_>>());
        let plan = Plan { side: metrics.len(), hides_mirrors: true };
        let mut scores: Vec<_> =
            plan.addresses().map(|address| (score(&plan.room(address), &cloud, &groups), address)).collect();
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(scores.into_iter().map(|(_, address)| address).collect())
    })
}

fn score(room: &Room, cloud: &Cloud<'_>, groups: &[Vec<u32>; 2]) -> f32 {
    let point = |&processor: &u32| (cloud.place(room, processor) - room.bounds.min) / room.size();
    let [lit, rest] = groups.each_ref().map(|group| group.iter().map(point).collect::<Vec<_>>());
    // Of rooms that reveal as much, those with the more telling metrics come first.
    let lateness = room.axes.iter().flatten().sum::<usize>() as f32 * 0.02;
    // A flat plot shows nothing that the rooms with its two metrics do not.
    (separation(&lit, &rest) + 0.5 * variety(lit.iter().chain(&rest)))
        * (1.0 - lateness)
        * [0.0, 0.2, 0.5, 1.0][room.dimensions()]
}

/// From 0 to 1: how far two groups are apart, in the room and against their own spread in that direction.
fn separation(first: &[Vec3], second: &[Vec3]) -> f32 {
    if first.is_empty() || second.is_empty() {
        return 0.0;
    }
    let middle = |group: &[Vec3]| group.iter().sum::<Vec3>() / group.len() as f32;
    let (direction, distance) = (middle(first) - middle(second)).normalize_and_length();
    let spread = |group: &[Vec3]| {
        let middle = middle(group);
        (group.iter().map(|point| (point - middle).dot(direction).powi(2)).sum::<f32>() / group.len() as f32).sqrt()
    };
    (distance / 3_f32.sqrt()).midpoint(distance / (distance + 2.0 * (spread(first) + spread(second)) + 1e-6))
}

/// From 0 to 1: the entropy of the cells that `points` lie in. Metrics that repeat each other or never differ have little.
fn variety<'a>(points: impl Iterator<Item = &'a Vec3>) -> f32 {
    let mut counts = [0.0_f32; SIDE.pow(3)];
    for point in points {
        counts[(point * SIDE as f32).to_array().iter().fold(0, |cell, &along| cell * SIDE + along as usize)] += 1.0;
    }
    let all: f32 = counts.iter().sum();
    let entropy: f32 = counts.iter().filter(|&&count| count > 0.0).map(|count| count / all * (all / count).ln()).sum();
    entropy / all.clamp(2.0, counts.len() as f32).ln()
}
