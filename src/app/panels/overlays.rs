//! What floats over the world: the hover card, the hint, progress, errors and the keys.

use bevy_egui::egui::{self, Align2, Button, RichText, Ui, vec2};

use super::widgets::{command_button, row};
use super::{Desk, Workings, live_bar, runs, theme};
use crate::app::presenter::TourState;
use crate::app::shortcuts::{self, Command, GESTURES, SHORTCUTS, TOUR_SHORTCUTS};

const CARD_WIDTH: f32 = 400.0;

fn card(world: &egui::Response, name: &str, place: Align2, offset: f32, contents: impl FnOnce(&mut Ui)) {
    let area =
        egui::Area::new(egui::Id::new(name)).pivot(place).fixed_pos(place.pos_in_rect(&world.rect) + vec2(0.0, offset));
    area.show(&world.ctx, |ui| egui::Frame::popup(ui.style()).inner_margin(vec2(14.0, 8.0)).show(ui, contents));
}

pub(super) fn show(world: &egui::Response, desk: &mut Desk, workings: &mut Workings, hovered: Option<(usize, u32)>) {
    if let Some(((exhibit, processor), shown)) = hovered.zip(workings.shown.as_deref()) {
        world.clone().on_hover_ui_at_pointer(|ui| {
            ui.set_width(260.0);
            runs::hover(ui, shown, exhibit, processor);
        });
    }
    desk.notice.take_if(|_| !desk.commands.is_empty() || world.ctx.input(|input| input.pointer.any_pressed()));
    if let Some(notice) = &desk.notice {
        card(world, "notice", Align2::CENTER_BOTTOM, -60.0, |ui| drop(ui.add(egui::Label::new(notice).extend())));
    }

    let is_opening = workings.loading.0.as_ref().is_some_and(|job| job.glanced.is_none());
    if let Some(trouble) = &workings.trouble.0 {
        card(world, "trouble", Align2::CENTER_CENTER, 0.0, |ui| {
            ui.set_width(CARD_WIDTH);
            ui.heading(RichText::new("That did not work").color(theme::ALARM));
            ui.label(trouble);
            command_button(ui, &mut desk.commands, Command::Dismiss, Button::new("Close"));
        });
    } else if workings.presenter.state == TourState::Edited && (workings.leaving.0 || is_opening) {
        card(world, "unsaved", Align2::CENTER_CENTER, 0.0, |ui| {
            ui.set_width(CARD_WIDTH);
            ui.heading("The tour has changes that are not saved");
            ui.horizontal(|ui| {
                command_button(ui, &mut desk.commands, Command::SaveScene, Button::new("Save…").selected(true));
                command_button(ui, &mut desk.commands, Command::Discard, Button::new("Go on without them"));
                command_button(ui, &mut desk.commands, Command::Dismiss, Button::new("Stay here"));
            });
        });
    } else if let Some(job) = workings.loading.0.as_ref().filter(|_| is_opening) {
        card(world, "loading", Align2::CENTER_CENTER, 0.0, |ui| {
            let (stage, share) = job.progress.state();
            ui.set_width(CARD_WIDTH);
            ui.heading(&job.title);
            ui.add(egui::ProgressBar::new(share).text(stage));
            command_button(ui, &mut desk.commands, Command::Dismiss, Button::new("Cancel"));
        });
    } else if desk.shows_help {
        card(world, "keys", Align2::CENTER_CENTER, 0.0, |ui| keys(ui, world.rect.height() - 60.0));
    } else if workings.shown.as_ref().is_some_and(|shown| shown.scene.exhibits.is_empty()) {
        card(world, "bare", Align2::CENTER_CENTER, 0.0, |ui| {
            ui.add(egui::Label::new("Choose a view along the top.").extend());
        });
    } else if let Some(live) = workings.live.as_deref().filter(|_| workings.shown.is_none()) {
        card(world, "waiting", Align2::CENTER_CENTER, 0.0, |ui| live_bar::show_waiting(ui, live));
    } else if workings.shown.is_none() {
        card(world, "empty", Align2::CENTER_CENTER, 0.0, |ui| {
            ui.add(egui::Label::new("Drop a trace or a scene on this window.").extend());
            command_button(ui, &mut desk.commands, Command::Open, Button::new("Open…"));
        });
    }
}

fn keys(ui: &mut Ui, height: f32) {
    ui.set_width(CARD_WIDTH + 60.0);
    ui.heading("Keys");
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        for (gesture, effect) in GESTURES {
            row(ui, None, effect, gesture);
        }
        for &(command, ..) in SHORTCUTS.iter().chain(TOUR_SHORTCUTS) {
            let (keys, effect) = shortcuts::describe(command, ui.ctx());
            row(ui, None, effect, &keys);
        }
    });
}
