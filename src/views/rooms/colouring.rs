//! What the colour of an ordinary processor says. Outliers and the selection keep their own.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec4;
use serde::{Deserialize, Serialize};

use crate::analysis::{Metric, behaviour_groups};
use crate::run::text::{grouped, shortened};
use crate::run::{GridShape, Result, Run};
use crate::views::palette::{self, CATEGORIES, Colour};
use crate::views::{Inputs, LegendEntry};

/// What a processor's colour says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colouring {
    /// Nothing, so that outliers stand out most.
    #[default]
    Plain,
    /// Its place on the grid.
    Position,
    /// Its machine.
    Host,
    /// Its layer of the grid.
    Layer,
    /// The group of those that behave like it over the range.
    Cluster,
}

#[derive(Default)]
pub(in crate::views) struct Colours {
    /// It is empty if all are plain.
    each: Vec<Colour>,
    pub legend: Vec<LegendEntry>,
}

impl Colours {
    pub fn of(&self, processor: u32) -> Colour {
        self.each.get(processor as usize).copied().unwrap_or(palette::POINT)
    }
}

impl Colouring {
    pub(super) const ALL: [(Self, &str); 5] = [
        (Self::Plain, "plain"),
        (Self::Position, "grid position"),
        (Self::Host, "host"),
        (Self::Layer, "layer"),
        (Self::Cluster, "behaviour cluster"),
    ];

    pub(super) fn colours(self, inputs: &Inputs<'_>) -> Result<Arc<Colours>> {
        let run = &inputs.subject.run;
        inputs.subject.colours.get((self, inputs.moment.range, inputs.moment.interval), || {
            Ok(Arc::new(match self {
                Self::Plain => {
                    Colours { each: Vec::new(), legend: vec![LegendEntry::new(palette::POINT, "processor")] }
                }
                Self::Position => by_position(run),
                Self::Host => by_host(run),
                Self::Layer => by_layer(run, inputs.subject.layer_axis),
                Self::Cluster => by_behaviour(inputs)?,
            }))
        })
    }
}

fn along(grid: &GridShape, cell: u32, axis: usize) -> f32 {
    grid.sizes().get(axis).map_or(0.5, |&size| grid.coordinate(cell, axis) as f32 / (size - 1).max(1) as f32)
}

/// The first two axes mix four hues, none of them red, and the third sets the brightness.
fn by_position(run: &Run) -> Colours {
    let [blue, green, yellow, violet, ..] = CATEGORIES;
    let colour = |[x, y, z]: [f32; 3]| {
        blue.towards(green, x).towards(violet.towards(yellow, x), y).towards(palette::BACKGROUND, 0.5 * (1.0 - z))
    };
    let grid = run.grid();
    let usual = [0.0, 0.0, 1.0];
    let shares =
        |cell| [0, 1, 2].map(|axis| if axis < grid.sizes().len() { along(grid, cell, axis) } else { usual[axis] });
    let [x, y, z] = [0, 1, 2].map(|axis| grid.axis_name(axis));
    let corners = [
        (usual, format!("low {x} and {y}")),
        ([1.0, 0.0, 1.0], format!("high {x}")),
        ([0.0, 1.0, 1.0], format!("high {y}")),
        ([1.0; 3], format!("high {x} and {y}")),
        ([0.0; 3], format!("darker: low {z}")),
    ];
    let legend = match grid.sizes().len() {
        1 => vec![(corners[0].0, "low rank".to_owned()), (corners[1].0, "high rank".to_owned())],
        axes => corners[..axes.min(3) + 2].to_vec(),
    };
    Colours {
        each: run.processors().iter().map(|processor| colour(shares(processor.cell))).collect(),
        legend: legend.into_iter().map(|(at, name)| LegendEntry::new(colour(at), name)).collect(),
    }
}

fn by_host(run: &Run) -> Colours {
    let hosts = &run.catalog().hosts;
    let used = Vec::from_iter(run.processors().iter().map(|processor| processor.host).collect::<BTreeSet<_>>());
    let colour = |index: usize| match used.len() {
        count if count <= CATEGORIES.len() => CATEGORIES[index],
        count => palette::ramp(index as f32 / (count - 1) as f32),
    };
    let name =
        |index: usize| hosts.get(used[index] as usize).map_or("host unknown".to_owned(), |name| shortened(name, 20));
    let listed = if used.len() <= CATEGORIES.len() {
        (0..used.len()).collect()
    } else {
        vec![0, used.len() / 2, used.len() - 1]
    };
    let rest = (listed.len() < used.len())
        .then(|| LegendEntry::note(format!("of {} hosts in order", grouped(used.len() as u64))));
    Colours {
        each: run
            .processors()
            .iter()
            .map(|processor| colour(used.partition_point(|&host| host < processor.host)))
            .collect(),
        legend: listed.into_iter().map(|index| LegendEntry::new(colour(index), name(index))).chain(rest).collect(),
    }
}

fn by_layer(run: &Run, axis: usize) -> Colours {
    let (grid, last) = (run.grid(), run.grid().sizes()[axis] - 1);
    let entry = |layer: u32| {
        LegendEntry::new(palette::ramp(layer as f32 / last.max(1) as f32), format!("{}={layer}", grid.axis_name(axis)))
    };
    Colours {
        each: run.processors().iter().map(|processor| palette::ramp(along(grid, processor.cell, axis))).collect(),
        legend: if last < 8 {
            (0..=last).map(entry).collect()
        } else {
            (0..=4).map(|step| entry(last * step / 4)).collect()
        },
    }
}

fn by_behaviour(inputs: &Inputs<'_>) -> Result<Colours> {
    let (subject, range) = (inputs.subject, inputs.moment.range);
    let (sample, mut points) =
        (subject.sample(range, inputs.moment.interval)?, vec![Vec4::ZERO; subject.run.processors().len()]);
    let metrics: Vec<_> =
        subject.telling.iter().filter(|metric| !matches!(metric, Metric::Rank | Metric::Place(_))).take(4).collect();
    for (index, metric) in metrics.iter().enumerate() {
        let scale = subject.axis(metric, inputs.moment.totals_of(range), false)?;
        points.iter_mut().zip(sample.values(metric)?).for_each(|(point, value)| point[index] = scale.share(value));
    }
    let (centres, groups) = behaviour_groups(&points);
    let size = |group: usize| groups.iter().filter(|&&own| usize::from(own) == group).count() as u64;
    let mut order: Vec<_> = (0..centres.len()).map(|group| (size(group), group)).filter(|group| group.0 > 0).collect();
    order.sort_by(|a, b| b.cmp(a));
    let mut colours = [palette::POINT; CATEGORIES.len()];
    let legend = order.iter().zip(CATEGORIES).map(|(&(count, group), colour)| {
        colours[group] = colour;
        let offset = centres[group] - centres[order[0].1];
        let axis = offset.abs().max_position();
        let how = match metrics.get(axis).filter(|_| group != order[0].1) {
            Some(metric) => format!("with {} {}", if offset[axis] > 0.0 { "more" } else { "less" }, metric.title()),
            None => "alike".to_owned(),
        };
        LegendEntry::new(colour, format!("{} {how}", grouped(count)))
    });
    let legend = legend.collect();
    Ok(Colours { each: groups.iter().map(|&group| colours[usize::from(group)]).collect(), legend })
}
