//! A room's glass, grid lines, names and ticks.

use glam::Vec3;

use super::{Cloud, Room};
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Drawing, Label, LabelStyle, Mark, Shape, Side};

/// The floor and the four walls, each with the side from which it is seen: inside.
pub(in crate::views) const WALLS: [Side; 5] = [
    Side { axis: 1, positive: true },
    Side { axis: 0, positive: true },
    Side { axis: 0, positive: false },
    Side { axis: 2, positive: true },
    Side { axis: 2, positive: false },
];
/// From this size of a room on screen its near edges are out of sight, so the far walls are labelled too.
const CLOSE_POINTS: f32 = 560.0;

pub(in crate::views) fn with(mut point: Vec3, axis: usize, value: f32) -> Vec3 {
    point[axis] = value;
    point
}

/// Where `point` falls on the wall that is seen from `side`.
pub(in crate::views) fn projected(point: Vec3, room: Aabb, side: Side) -> Vec3 {
    with(point, side.axis, if side.positive { room.min[side.axis] } else { room.max[side.axis] })
}

/// The twelve edges of `bounds`: those of the floor, the upright ones, and those of the ceiling.
pub(in crate::views) fn outline(bounds: Aabb, width: f32, colour: Colour) -> impl Iterator<Item = Mark> {
    let corners = bounds.corners();
    let edges = [(0, 1), (4, 5), (0, 4), (1, 5), (0, 2), (1, 3), (4, 6), (5, 7), (2, 3), (6, 7), (2, 6), (3, 7)];
    edges.into_iter().map(move |(from, to)| Mark::line(corners[from], corners[to], width, colour))
}

/// An edge of a box along one axis that nothing hides from one quarter.
pub(in crate::views) struct Edge {
    pub axis: usize,
    /// A point on it, and the direction that leads away from the box there.
    pub point: Vec3,
    pub away: Vec3,
    pub seen_from: [Option<Side>; 2],
}

impl Edge {
    pub fn label(&self, style: LabelStyle, text: String, along: f32) -> Label {
        let label = Label::new(style, text, with(self.point, self.axis, along), self.away);
        Label { seen_from: self.seen_from, axis: Vec3::AXES[self.axis], ..label }
    }
}

/// For each quarter that the eye can be in, an edge of `bounds` along each axis.
pub(in crate::views) fn edges_in_the_clear(bounds: Aabb) -> impl Iterator<Item = Edge> {
    [(true, true), (true, false), (false, true), (false, false)].into_iter().flat_map(
        move |(from_right, from_front)| {
            let seen_from =
                [Some(Side { axis: 0, positive: from_right }), Some(Side { axis: 2, positive: from_front })];
            let near = Vec3::new(if from_right { 1.0 } else { -1.0 }, 0.0, if from_front { 1.0 } else { -1.0 });
            let edges = [
                (near * Vec3::Z, near * Vec3::Z - Vec3::Y * 0.3),
                (near * Vec3::new(1.0, 0.0, -1.0), near * Vec3::new(1.0, 0.0, -0.5)),
                (near * Vec3::X, near * Vec3::X - Vec3::Y * 0.3),
            ];
            let point =
                move |offset: Vec3| bounds.centre().with_y(bounds.min.y) + offset * (bounds.max - bounds.min) / 2.0;
            (0..).zip(edges).map(move |(axis, (offset, away))| Edge { axis, point: point(offset), away, seen_from })
        },
    )
}

/// The coordinate and the words of each tick along a direction of `room`.
fn ticks(room: &Room, cloud: &Cloud<'_>, direction: usize) -> Vec<(f32, String)> {
    let Some(axis) = room.axes[direction].map(|axis| &cloud.axes[axis]) else { return Vec::new() };
    let tick = |value| (room.at(Vec3::splat(axis.scale.share(value)))[direction], axis.metric.unit().show(value));
    axis.scale.ticks().map(tick).collect()
}

pub(super) fn draw(drawing: &mut Drawing, room: &Room, cloud: &Cloud<'_>) {
    let (bounds, ticks) = (room.bounds, [0, 1, 2].map(|direction| ticks(room, cloud, direction)));
    if room.dimensions() < 3 {
        return draw_sheet(drawing, room, cloud, &ticks);
    }
    let titles = room.axes.map(|axis| axis.map(|axis| cloud.axes[axis].title()).unwrap_or_default());
    draw_glass_box(drawing, bounds, &titles, &ticks);
}

/// The far walls of `bounds`, with a title and with ticks at their coordinates along x, y and z.
pub(in crate::views) fn draw_glass_box(
    drawing: &mut Drawing,
    bounds: Aabb,
    titles: &[String; 3],
    ticks: &[Vec<(f32, String)>; 3],
) {
    for side in WALLS {
        draw_pane(drawing, bounds, projected(bounds.centre(), bounds, side), side.axis, ticks, |mark| {
            mark.seen_from(side)
        });
    }
    for edge in edges_in_the_clear(bounds) {
        let title = &titles[edge.axis];
        label_edge(drawing, &edge, bounds, title, &ticks[edge.axis], 0.0);
        // The same edge across the floor or the wall, with its words on the inner face.
        let (across, inwards) = [(2, Vec3::Y), (0, edge.away.with_z(0.0)), (0, Vec3::Y)][edge.axis];
        let point = with(edge.point, across, bounds.min[across] + bounds.max[across] - edge.point[across]);
        let far = Edge { point, away: inwards, ..edge };
        label_edge(
            drawing,
            &far,
            bounds,
            title,
            &ticks[edge.axis],
            CLOSE_POINTS / (bounds.max - bounds.min).min_element(),
        );
    }
}

/// A flat plot stands on a sheet of glass across the middle of its room.
fn draw_sheet(drawing: &mut Drawing, room: &Room, cloud: &Cloud<'_>, ticks: &[Vec<(f32, String)>; 3]) {
    let (bounds, middle) = (room.bounds, room.bounds.centre());
    draw_pane(drawing, bounds, middle, 2, ticks, |mark| mark);
    draw_pane(drawing, bounds, middle.with_y(bounds.min.y), 1, &Default::default(), |mark| mark);
    for (direction, axis) in room.axes.into_iter().enumerate().filter_map(|(direction, axis)| Some((direction, axis?)))
    {
        let away = [Vec3::NEG_Y, Vec3::NEG_X, Vec3::ZERO][direction];
        let edge = Edge { axis: direction, point: bounds.min.with_z(middle.z), away, seen_from: [None; 2] };
        label_edge(drawing, &edge, bounds, &cloud.axes[axis].title(), &ticks[direction], 0.0);
    }
}

fn draw_pane(
    drawing: &mut Drawing,
    bounds: Aabb,
    middle: Vec3,
    normal: usize,
    ticks: &[Vec<(f32, String)>; 3],
    finish: impl Fn(Mark) -> Mark,
) {
    let glass = palette::STRUCTURE.faded([0.018, 0.045, 0.03][normal]);
    drawing.add(Shape::Pane, finish(Mark::new(middle, with((bounds.max - bounds.min) / 2.0, normal, 0.0), glass)));
    for (ticked, along) in [((normal + 1) % 3, (normal + 2) % 3), ((normal + 2) % 3, (normal + 1) % 3)] {
        let lines = ticks[ticked].iter().map(|tick| (tick.0, 0.09));
        for (at, opacity) in lines.chain([(bounds.min[ticked], 0.4), (bounds.max[ticked], 0.4)]) {
            let [from, to] = [bounds.min, bounds.max].map(|end| with(with(middle, ticked, at), along, end[along]));
            drawing.add(Shape::Line, finish(Mark::line(from, to, 1.0, palette::STRUCTURE.faded(opacity))));
        }
    }
}

fn label_edge(
    drawing: &mut Drawing,
    edge: &Edge,
    bounds: Aabb,
    title: &str,
    ticks: &[(f32, String)],
    least_scale: f32,
) {
    let name = |along: f32| edge.label(LabelStyle::Name, title.to_owned(), along);
    let name = match edge.axis {
        1 if least_scale == 0.0 => {
            Label { gap: 6.0, is_flush: true, away: -edge.away, ..name(bounds.max.y * 0.95 + bounds.min.y * 0.05) }
        }
        axis => Label { gap: [28.0, 48.0, 44.0][axis], ..name(bounds.centre()[axis]) },
    };
    let ticks = ticks.iter().map(|(along, words)| edge.label(LabelStyle::Tick, words.clone(), *along));
    drawing.labels.extend(ticks.chain([name]).map(|label| Label { least_scale, ..label }));
}
