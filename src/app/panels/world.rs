//! The pointer over the world: what it moves, brushes and follows.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_egui::egui::{self, Stroke};

use super::commands::Destination;
use super::sheets::{Sheet, gestures_of_keys};
use super::{Desk, Workings, theme};
use crate::app::Shown;
use crate::app::exhibits::Exhibited;
use crate::app::navigation::{Hit, Navigation};
use crate::app::pace::Pace;
use crate::scene::{Lens, Placed};
use crate::views::{Action, Target};

/// A box that is dragged over an exhibit.
pub(super) struct Brush {
    start: egui::Pos2,
    /// The exhibit's index, and what in it was pointed at.
    aim: (usize, Option<Action>),
    /// The selection that it adds to.
    before: BTreeSet<u32>,
}

/// Passes the pointer and the flight keys on to the world, and returns the exhibit and processor under the pointer.
pub(super) fn handle(
    world: &egui::Response,
    desk: &mut Desk,
    workings: &mut Workings,
    exhibits: &Query<&Exhibited>,
    takes_keys: bool,
) -> Option<(usize, u32)> {
    let (shown, viewport) = (workings.shown.as_deref_mut()?, workings.screen.viewport);
    let stop = workings.presenter.outing.as_ref().map(|outing| outing.stop).filter(|_| workings.eye.is_led);
    if stop.is_none()
        || world.ctx.input(|input| {
            input.pointer.delta() != egui::Vec2::ZERO || input.pointer.any_down() || input.is_scrolling()
        })
    {
        desk.pointed_at_stop = stop;
    }
    let is_aside = desk.pointed_at_stop != stop;
    if is_aside && workings.presenter.fills_screen() {
        world.ctx.set_cursor_icon(egui::CursorIcon::None);
    }
    let lens = Lens::new(workings.eye.pose, viewport);
    let mut navigation = Navigation { eye: &mut workings.eye, shown, viewport, is_flying: desk.is_flying };
    let (modifiers, origin) = world.ctx.input(|input| (input.modifiers, input.pointer.press_origin()));
    if let Some(start) = origin.filter(|_| world.drag_started() && modifiers.command) {
        let action = navigation
            .pick(start, exhibits.iter())
            .and_then(|hit| Some((hit.exhibit, Some(hit.target?.action.clone()))));
        let nearest = super::commands::nearest_exhibit(navigation.shown, &lens, Some(start));
        let entered = exhibits.iter().find(|each| each.drawing.is_entered()).map(|each| (each.index, None));
        let before = if modifiers.shift { navigation.shown.scene.selection.clone() } else { BTreeSet::new() };
        desk.brush = entered.or(action).or(nearest.map(|index| (index, None))).map(|aim| Brush { start, aim, before });
    }
    desk.brush.take_if(|brush| !world.dragged() || brush.aim.0 >= navigation.shown.scene.exhibits.len());
    if let Some((brush, pointer)) = desk.brush.as_ref().zip(world.interact_pointer_pos()) {
        brush.apply(world, pointer, &lens, navigation.shown);
        return None;
    }

    let pointer = world.hover_pos().or(world.interact_pointer_pos()).filter(|_| !world.dragged() && !is_aside);
    let hit = pointer.and_then(|pointer| navigation.pick(pointer, exhibits.iter()));
    let moves_camera = desk.is_flying || world.dragged() && !world.dragged_by(egui::PointerButton::Primary);
    let aim = origin.filter(|_| world.dragged()).or(pointer).filter(|_| !moves_camera);
    if let Some(sheet) = aim.and_then(|aim| Sheet::under(aim, exhibits, navigation.shown, &lens)) {
        if !use_sheet(world, &sheet, navigation.shown, &mut workings.pace, takes_keys) {
            navigation.click(world, hit);
        }
        workings.pace.is_moving |= world.clicked();
        return Some((hit?.exhibit, hit?.processor?));
    }
    navigation.move_by_pointer(world, hit, &mut desk.scrolled);
    if let Some(Hit { target: Some(target), exhibit, .. }) = hit {
        exhibits
            .iter()
            .filter(|each| each.index == exhibit)
            .for_each(|each| show_target(world, target, each.placed, &lens));
    }
    desk.destination = navigation.click(world, hit).map(Destination::Exhibit).or(desk.destination);
    if takes_keys {
        world.ctx.input(|input| navigation.fly_by_keys(input, &mut workings.pace));
    }
    workings.pace.is_moving |= world.clicked();
    Some((hit?.exhibit, hit?.processor?))
}

/// Steers `sheet`, and returns whether the pointer rests on a target of it.
fn use_sheet(world: &egui::Response, sheet: &Sheet<'_>, shown: &mut Shown, pace: &mut Pace, takes_keys: bool) -> bool {
    let Shown { scene, subject, .. } = shown;
    let Some(pointer) = world.hover_pos().or(world.interact_pointer_pos()) else { return false };
    let Some(point) = sheet.point(pointer) else { return false };
    let mut gestures = sheet.gestures(world, pointer);
    if takes_keys {
        gestures.extend(world.ctx.input(|input| gestures_of_keys(input, point, pace)));
    }
    for &gesture in &gestures {
        pace.is_moving |= scene.steer(sheet.index, gesture, subject);
    }
    let is_at_rest = gestures.is_empty() && !world.dragged();
    let Some(target) = is_at_rest.then(|| scene.probe(sheet.index, point, subject)).flatten() else { return false };
    show_target(world, &target, sheet.placed, sheet.lens);
    if world.clicked() {
        scene.follow(&target.action, sheet.index, subject);
    }
    true
}

impl Brush {
    fn apply(
        &self,
        world: &egui::Response,
        pointer: egui::Pos2,
        lens: &Lens,
        Shown { scene, subject, .. }: &mut Shown,
    ) {
        let (fill, edge) = (egui::Color32::from_white_alpha(10), Stroke::new(1.0, theme::TEXT));
        painter(world).rect(egui::Rect::from_two_pos(self.start, pointer), 0.0, fill, edge, egui::StrokeKind::Middle);
        let corners = [self.start, pointer].map(|corner| Vec2::new(corner.x, corner.y));
        // A damaged chunk is reported by the exhibits, which read the same ones.
        let brushed = scene.brushed((self.aim.0, self.aim.1.as_ref()), corners, lens, subject).unwrap_or_default();
        scene.let_go();
        scene.selection.extend(self.before.iter().copied().chain(brushed));
    }
}

fn painter(world: &egui::Response) -> egui::Painter {
    world.ctx.layer_painter(world.layer_id).with_clip_rect(world.rect)
}

fn show_target(world: &egui::Response, target: &Target, placed: Placed, lens: &Lens) {
    let corners = Placed { bounds: target.bounds, ..placed }.corners().map(|corner| lens.project(corner));
    for (from, to) in (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to) {
        if let Some(ends) = corners[from].zip(corners[to]) {
            let ends = [ends.0.0, ends.1.0].map(|end| egui::pos2(end.x, end.y));
            painter(world).line_segment(ends, Stroke::new(1.2, theme::TEXT));
        }
    }
    world.ctx.set_cursor_icon(egui::CursorIcon::PointingHand);
    world.clone().on_hover_ui_at_pointer(|ui| {
        ui.set_max_width(320.0);
        ui.label(target.hint.replace('`', ""));
    });
}
