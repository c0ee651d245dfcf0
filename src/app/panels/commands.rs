//! Carries out what keys and buttons ask for.

use std::sync::Arc;

use bevy::math::Vec2;
use bevy_egui::egui;

use super::{Desk, Left, Workings, top_bar, tour_commands};
use crate::app::Shown;
use crate::app::presenter::TourState;
use crate::app::shortcuts::Command;
use crate::run::Result;
use crate::run::text::printable;
use crate::scene::{Lens, Shows};
use crate::views::{Forest, Search, Step, View};

pub(super) const SPEEDS: [f64; 9] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

pub(super) fn carry_out(command: Command, desk: &mut Desk, workings: &mut Workings, pointer: Option<egui::Pos2>) {
    match command {
        Command::Open | Command::Compare => desk.dialogs.ask_for_trace(command == Command::Compare),
        Command::OpenFolder | Command::CompareFolder => desk.dialogs.ask_for_folder(command == Command::CompareFolder),
        Command::SavePicture => match workings.viewing.save_picture(&workings.screen) {
            Ok(path) => desk.notice = Some(format!("Saved {}", printable(&path.to_string_lossy()))),
            Err(error) => workings.trouble.0 = Some(format!("{error:#}")),
        },
        Command::ToggleFlight => desk.is_flying ^= true,
        Command::Help => desk.shows_help ^= true,
        Command::TogglePanels => {
            let any_open = desk.left.is_some() || desk.shows_inspector;
            (desk.left, desk.shows_inspector) = ((!any_open).then_some(Left::Findings), !any_open);
        }
        Command::ToggleFindings => desk.toggle(Left::Findings),
        Command::Dismiss if workings.trouble.0.is_some() => workings.trouble.0 = None,
        Command::Discard => workings.presenter.state = TourState::Saved,
        Command::Dismiss if workings.leaving.0 => workings.leaving.0 = false,
        Command::Tour(manner) if let Some(job) = workings.loading.diagnosing() => job.tour = Some(manner),
        Command::Dismiss if workings.loading.0.as_ref().is_some_and(|job| job.glanced.is_none()) => {
            workings.loading.0 = None;
        }
        Command::Dismiss if desk.shows_help => desk.shows_help = false,
        Command::OpenLesson(index) => {
            if let Some(lesson) = desk.lessons.iter().flatten().nth(index) {
                workings.loading.start(Ok(lesson.clone()), &mut workings.trouble);
            }
        }
        _ if tour_commands::carry_out(command, desk, workings) => {}
        _ => {
            if let Err(error) = change_scene(command, desk, workings, pointer) {
                workings.trouble.0 = Some(error.to_string());
            }
        }
    }
}

fn change_scene(command: Command, desk: &mut Desk, workings: &mut Workings, pointer: Option<egui::Pos2>) -> Result<()> {
    let Some(shown) = workings.shown.as_deref_mut() else { return Ok(()) };
    let (subject, viewport) = (Arc::clone(&shown.subject), workings.screen.viewport);
    let is_in_room = shown.scene.is_in_room();
    let (clock, run) = (&mut shown.scene.clock, &subject.run);
    let step = (clock.window_length(run) / 8).max(1);
    match command {
        Command::SaveScene => desk.dialogs.ask_where_to_save(workings.watch.path()),
        Command::RotateRuns => workings.loading.start(Ok(shown.scene.rotated()), &mut workings.trouble),
        Command::Home => {
            shown.scene.leave_room();
            workings.eye.fly_to(shown, None);
            desk.is_flying = false;
        }
        Command::NextFinding if !subject.diagnosis.findings.is_empty() => {
            let next = shown.scene.finding.map_or(0, |index| (index + 1) % subject.diagnosis.findings.len());
            return change_scene(Command::ShowFinding(next), desk, workings, pointer);
        }
        Command::ShowFinding(index) => {
            shown.scene.leave_room();
            let exhibit = shown.scene.show_finding(index, &subject);
            desk.left = Some(Left::Findings);
            desk.destination = Some(Destination::Selection(exhibit));
        }
        Command::Follow(lead) => {
            let view = shown.scene.take_lead(lead, &subject)?;
            top_bar::switch(view.clone(), true, true, shown, desk);
            shown.scene.open(view, &subject);
            workings.eye.fly_to(shown, None);
        }
        Command::ShowSearch => {
            top_bar::switch(View::Search(Search::default()), true, true, shown, desk);
            workings.eye.fly_to(shown, None);
        }
        Command::TogglePath => shown.scene.draw_critical_path(!shown.scene.draws_critical_path(), &subject),
        Command::Advance(by) if is_in_room => {
            return change_scene(Command::Rooms(Step::Room(by as isize)), desk, workings, pointer);
        }
        Command::Advance(by) => {
            let nearest = nearest_exhibit(shown, &Lens::new(workings.eye.pose, viewport), pointer);
            let mut in_turn = nearest.into_iter().chain(0..shown.scene.exhibits.len());
            _ = in_turn.any(|index| shown.scene.advance_exhibit(index, by, &subject));
        }
        Command::Rooms(step) => {
            shown.scene.step_rooms(step, &subject)?;
            workings.eye.fly_to(shown, shown.scene.camera);
        }
        Command::Dismiss if !shown.scene.selection.is_empty() || shown.scene.finding.is_some() => shown.scene.let_go(),
        Command::LeaveRoom | Command::Dismiss => {
            if let Some(exhibit) = shown.scene.leave_room() {
                workings.eye.fly_to(shown, Some(shown.scene.look_at(exhibit, None, &subject, &viewport)));
            }
        }
        Command::HeadOn => {
            let lens = Lens::new(workings.eye.pose, workings.screen.viewport);
            let goal = nearest_exhibit(shown, &lens, pointer)
                .map(|index| shown.scene.head_on(index, &subject, &lens.viewport));
            workings.eye.fly_to(shown, goal);
        }
        Command::Walk => {
            shown.scene.leave_room();
            let forest = shown.scene.exhibit(View::Forest(Forest::default()), &subject);
            let goal = shown.scene.walking_pose(forest, &subject)?;
            workings.eye.fly_to(shown, goal);
            desk.is_flying = true;
        }
        Command::PlayOrPause => clock.toggle(run),
        Command::FollowPresent if clock.is_live => clock.follow(),
        Command::StepBack => clock.seek(clock.now(run) - step, run),
        Command::StepForward => clock.seek(clock.now(run) + step, run),
        Command::Slower => clock.speed = SPEEDS.into_iter().rfind(|&speed| speed < clock.speed).unwrap_or(clock.speed),
        Command::Faster => clock.speed = SPEEDS.into_iter().find(|&speed| speed > clock.speed).unwrap_or(clock.speed),
        Command::ToggleSound => shown.scene.sound.on ^= true,
        Command::ToggleTheme => shown.scene.theme = shown.scene.theme.other(),
        Command::Sweep => workings.hearing.toggle_sweep(shown),
        Command::ToggleLoop => clock.looping ^= true,
        Command::ToggleTotals => clock.show(if clock.shows == Shows::Totals { Shows::Sliding } else { Shows::Totals }),
        _ => {}
    }
    Ok(())
}

/// Where to fly once the panels that were just opened have taken their room.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// The exhibit with this index.
    Exhibit(usize),
    /// The selected processors in it.
    Selection(usize),
}

pub(super) fn fly(destination: Destination, workings: &mut Workings) {
    let Some(shown) = workings.shown.as_deref_mut() else { return };
    let (Shown { scene, subject, .. }, viewport) = (&mut *shown, &workings.screen.viewport);
    scene.leave_room();
    let goal = match destination {
        Destination::Exhibit(index) | Destination::Selection(index) if index >= scene.exhibits.len() => return,
        Destination::Exhibit(index) => Ok(scene.look_at(index, None, subject, viewport)),
        Destination::Selection(index) => scene.look_at_selection(index, subject, viewport),
    };
    // A damaged chunk is reported by the exhibits, which read the same ones.
    workings.eye.fly_to(shown, goal.ok());
}

/// The exhibit nearest to the pointer, or else to the middle of the picture.
pub(super) fn nearest_exhibit(shown: &Shown, lens: &Lens, pointer: Option<egui::Pos2>) -> Option<usize> {
    let aim = pointer.map_or(lens.viewport.centre(), |pointer| Vec2::new(pointer.x, pointer.y));
    let (eye, direction) = (lens.pose.eye(), lens.direction(aim));
    let offsets = shown.scene.arrange(&shown.subject).into_iter().map(|placed| {
        let centre = placed.transform.transform_point3(placed.bounds.centre());
        let radius = placed.bounds.min.distance(placed.bounds.max) * placed.scale();
        (eye + direction * direction.dot(centre - eye).max(0.0)).distance(centre) / radius
    });
    offsets.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}
