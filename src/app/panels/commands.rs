//! Carries out what keys and buttons ask for.

use bevy::math::Vec2;
use bevy_egui::egui;

use super::{Desk, Workings};
use crate::app::Shown;
use crate::app::shortcuts::Command;
use crate::scene::{Lens, Shows};

pub(super) const SPEEDS: [f64; 9] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

pub(super) fn carry_out(command: Command, desk: &mut Desk, workings: &mut Workings, pointer: Option<egui::Pos2>) {
    match command {
        Command::Open => desk.dialogs.ask_for_trace(),
        Command::OpenFolder => desk.dialogs.ask_for_folder(),
        Command::ToggleFlight => desk.is_flying ^= true,
        Command::Help => desk.shows_help ^= true,
        Command::TogglePanels => {
            let any_open = desk.shows_run_panel || desk.shows_inspector;
            (desk.shows_run_panel, desk.shows_inspector) = (!any_open, !any_open);
        }
        Command::Dismiss if workings.trouble.0.is_some() => workings.trouble.0 = None,
        Command::Dismiss if workings.loading.0.is_some() => workings.loading.0 = None,
        Command::Dismiss if desk.shows_help => desk.shows_help = false,
        _ => change_scene(command, desk, workings, pointer),
    }
}

fn change_scene(command: Command, desk: &mut Desk, workings: &mut Workings, pointer: Option<egui::Pos2>) {
    let Some(shown) = workings.shown.as_deref_mut() else { return };
    let (clock, run) = (&mut shown.scene.clock, &shown.subject.run);
    let step = (clock.window_length(run) / 8).max(1);
    match command {
        Command::SaveScene => desk.dialogs.ask_where_to_save(),
        Command::Home => workings.eye.fly_to(shown, None),
        Command::HeadOn => {
            let lens = Lens::new(workings.eye.pose, workings.screen.viewport);
            let goal = nearest_exhibit(shown, &lens, pointer)
                .map(|index| shown.scene.head_on(index, &shown.subject.run, &lens.viewport));
            workings.eye.fly_to(shown, goal);
        }
        Command::PlayOrPause => clock.toggle(run),
        Command::StepBack => clock.seek(clock.now(run) - step, run),
        Command::StepForward => clock.seek(clock.now(run) + step, run),
        Command::Slower => clock.speed = SPEEDS.into_iter().rfind(|&speed| speed < clock.speed).unwrap_or(clock.speed),
        Command::Faster => clock.speed = SPEEDS.into_iter().find(|&speed| speed > clock.speed).unwrap_or(clock.speed),
        Command::ToggleLoop => clock.looping ^= true,
        Command::ToggleTotals => clock.show(if clock.shows == Shows::Totals { Shows::Sliding } else { Shows::Totals }),
        Command::Dismiss => shown.scene.selection.clear(),
        _ => {}
    }
}

/// The exhibit nearest to the pointer, or else to the middle of the picture.
fn nearest_exhibit(shown: &Shown, lens: &Lens, pointer: Option<egui::Pos2>) -> Option<usize> {
    let aim = pointer.map_or(lens.viewport.centre(), |pointer| Vec2::new(pointer.x, pointer.y));
    let (eye, direction) = (lens.pose.eye(), lens.direction(aim));
    let offsets = shown.scene.arrange(&shown.subject.run).into_iter().map(|placed| {
        let centre = placed.transform.transform_point3(placed.bounds.centre());
        let radius = placed.bounds.min.distance(placed.bounds.max) * placed.scale();
        (eye + direction * direction.dot(centre - eye).max(0.0)).distance(centre) / radius
    });
    offsets.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}
