//! The glass and steel of the skyscraper, its signs, and its map.

use glam::Vec3;

use super::plan::{Address, GROUND, Plan, ROOF, SHOWCASE, SIZE};
use crate::views::palette::{self, Colour};
use crate::views::rooms::{Cloud, Room, edges_in_the_clear, outline};
use crate::views::{Aabb, Drawing, Label, LabelStyle, MapFloor, Mark, Shape};

/// With more metrics, rooms are too small and too many to have glass of their own. The building then has a grid.
const MOST_WITH_OWN_GLASS: usize = 4;

pub(super) fn draw_podium(drawing: &mut Drawing) {
    for (top, rim) in [(GROUND / 2.0, 3.0), (GROUND - 0.1, 0.8)] {
        let step = Aabb::standing(Vec3::new(SIZE.x + 2.0 * rim, top, SIZE.z + 2.0 * rim));
        drawing.add(Shape::Box, Mark::new(step.centre(), step.max - step.centre(), palette::PLINTH));
    }
}

/// The rim of each floor, the four corners, and the roof that they meet in.
pub(super) fn frame(plan: Plan) -> Vec<(Shape, Mark)> {
    let (shell, steel) = (Aabb::standing(SIZE.with_y(ROOF - GROUND - 1.0)), palette::STRUCTURE);
    let raised = |height: f32| Aabb { min: shell.min + Vec3::Y * height, max: shell.max + Vec3::Y * height };
    let floors = || (0..plan.side).map(|up| raised(plan.room([0, up, 0]).bounds.min.y));
    let corners = raised(GROUND).corners();
    let mut lines: Vec<_> = floors().flat_map(|floor| outline(floor, 1.6, steel.faded(0.75)).take(4)).collect();
    lines.extend(outline(raised(GROUND), 1.4, steel.faded(0.55)).skip(4));
    lines.extend([2, 3, 6, 7].map(|corner| Mark::line(corners[corner], Vec3::Y * SIZE.y, 1.0, steel.faded(0.3))));
    let mut panes = Vec::new();
    for floor in floors().filter(|_| plan.side > MOST_WITH_OWN_GLASS) {
        panes.push(Mark::new(floor.centre().with_y(floor.min.y), shell.max.with_y(0.0), steel.faded(0.16)));
    }
    for share in (1..plan.side).filter(|_| !panes.is_empty()).map(|wall| wall as f32 / plan.side as f32) {
        let across = |[a, b, c, d]: [Vec3; 4]| Mark::line(a.lerp(b, share), c.lerp(d, share), 1.0, steel.faded(0.3));
        let mullions = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 4, 2, 6], [1, 5, 3, 7]];
        lines.extend(mullions.map(|face| across(face.map(|corner| corners[corner]))));
        for floor in floors().map(Aabb::corners) {
            lines.extend([[0, 1, 4, 5], [0, 4, 1, 5]].map(|face| across(face.map(|corner| floor[corner]))));
        }
    }
    panes.into_iter().map(|pane| (Shape::Pane, pane)).chain(lines.into_iter().map(|line| (Shape::Line, line))).collect()
}

/// The floor and edges of a room that is seen from afar. One with a `glow` is among the best.
pub(super) fn glass(plan: Plan, room: &Room, glow: Option<f32>, brightness: f32) -> Vec<(Shape, Mark)> {
    let (bounds, half) = (room.bounds, room.size() / 2.0);
    let floor = |colour: Colour| {
        (Shape::Pane, Mark::new(bounds.centre().with_y(bounds.min.y), Vec3::new(half, 0.0, half), colour))
    };
    let line = |mark| (Shape::Line, mark);
    let Some(glow) = glow else {
        let edges = outline(bounds, 1.0, palette::STRUCTURE.faded(0.3 * brightness));
        let all = edges.map(line).chain([floor(palette::STRUCTURE.faded(0.13 * brightness))]);
        return if plan.side <= MOST_WITH_OWN_GLASS { all.collect() } else { Vec::new() };
    };
    let halo = (Shape::Spark, Mark::new(bounds.centre(), Vec3::splat(half * 2.6), palette::BEST.faded(0.05 * glow)));
    outline(bounds, 1.8, palette::BEST.faded(glow))
        .map(line)
        .chain([floor(palette::BEST.faded(0.12 * glow)), halo])
        .collect()
}

/// Ties the enlarged copy of `room` to it, and names both.
pub(super) fn draw_showcase(drawing: &mut Drawing, room: &Room, name: &str) {
    let [own, enlarged] = [room.bounds, SHOWCASE].map(Aabb::corners);
    for (from, to) in [(4, 5), (6, 7)] {
        drawing.add(Shape::Line, Mark::line(own[from], enlarged[to], 1.2, palette::BEST.faded(0.4)));
    }
    outline(SHOWCASE, 1.5, palette::BEST.faded(0.55)).for_each(|edge| drawing.add(Shape::Line, edge));
    let label = Label::new(
        LabelStyle::Name,
        format!("Room 1 enlarged: {name}"),
        SHOWCASE.centre().with_y(SHOWCASE.min.y - 23.0),
        Vec3::NEG_Y,
    );
    drawing.labels.push(Label { colour: palette::BEST, ..label });
}

/// Names the metric of each floor at its side, and of each row of rooms at its foot.
pub(super) fn label(drawing: &mut Drawing, plan: Plan, cloud: &Cloud<'_>) {
    for mut edge in edges_in_the_clear(Aabb::standing(SIZE + Vec3::new(6.0, 0.0, 6.0))) {
        if edge.axis == 1 {
            // The other side is the showcase's.
            (edge.point, edge.away) = (-edge.point, -edge.away);
        }
        for (index, axis) in cloud.axes.iter().enumerate() {
            let along = plan.room([index; 3]).bounds.centre()[edge.axis];
            let style = if edge.axis == 1 { LabelStyle::Name } else { LabelStyle::Tick };
            drawing.labels.push(Label { is_flush: true, ..edge.label(style, axis.metric.title(), along) });
        }
    }
}

/// Each floor from above, with `here` and the `best` rooms marked.
pub(super) fn map(plan: Plan, cloud: &Cloud<'_>, here: Address, best: &[Address]) -> Vec<MapFloor> {
    let colour = |address: Address| match () {
        () if address == here => palette::SELECTED,
        () if best.contains(&address) => palette::BEST,
        () if !plan.has(address) => palette::STRUCTURE.faded(0.015),
        () => palette::STRUCTURE.faded(if Plan::is_original(address) { 0.4 } else { 0.12 }),
    };
    let all: Vec<_> = Plan { hides_mirrors: false, ..plan }.addresses().map(colour).collect();
    let floor = |(up, cells): (usize, &[Colour])| MapFloor {
        name: cloud.axes[up].metric.title(),
        is_here: up == here[1],
        rooms: cells.chunks(plan.side).map(<[_]>::to_vec).collect(),
    };
    all.chunks(plan.side * plan.side).enumerate().map(floor).collect()
}
