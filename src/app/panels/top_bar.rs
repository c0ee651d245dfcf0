//! Files, views and ways of looking, along the top.

use bevy_egui::egui::{self, Align, Button, Layout, RichText, Ui};

use super::commands::Destination;
use super::widgets::command_button;
use super::{Desk, Left, theme};
use crate::app::Shown;
use crate::app::shortcuts::Command;
use crate::run::text::counted;
use crate::scene::Exhibit;
use crate::views::View;

/// In narrower windows the ways of looking, and then the views, fold into menus.
const WIDTH_FOR_LOOKS: f32 = 1500.0;
const WIDTH_FOR_VIEWS: f32 = 1150.0;

/// Shows `buttons` in the bar if there `is_room`, and else in a menu.
fn folded(ui: &mut Ui, name: &str, is_room: bool, buttons: impl FnOnce(&mut Ui)) {
    if is_room {
        ui.separator();
        buttons(ui);
    } else {
        ui.menu_button(format!("{name} ⏷"), buttons);
    }
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, shown: Option<&mut Shown>) {
    egui::Panel::top("top").frame(theme::panel_frame()).show(ui, |ui| {
        ui.horizontal(|ui| {
            let width = ui.available_width();
            if width > 900.0 {
                ui.label(RichText::new("tracescape").size(18.0).color(theme::ACCENT));
                ui.add_space(8.0);
            }
            folded(ui, "File", false, |ui| {
                command_button(ui, &mut desk.commands, Command::Open, Button::new("Open…"));
                command_button(ui, &mut desk.commands, Command::OpenFolder, Button::new("Open a folder…"));
                command_button(ui, &mut desk.commands, Command::SaveScene, Button::new("Save scene…"));
            });
            let Some(shown) = shown else { return };
            folded(ui, "Views", width > WIDTH_FOR_VIEWS, |ui| view_switches(ui, shown, desk));
            folded(ui, "Look", width > WIDTH_FOR_LOOKS, |ui| {
                command_button(ui, &mut desk.commands, Command::Home, Button::new("Home"));
                command_button(ui, &mut desk.commands, Command::HeadOn, Button::new("Head-on"));
                command_button(
                    ui,
                    &mut desk.commands,
                    Command::ToggleFlight,
                    Button::new("Fly").selected(desk.is_flying),
                );
            });
            command_button(
                ui,
                &mut desk.commands,
                Command::ToggleSound,
                Button::new("Sound").selected(shown.scene.sound.on),
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| right_end(ui, desk, shown));
        });
    });
}

fn view_switches(ui: &mut Ui, shown: &mut Shown, desk: &mut Desk) {
    let put_away = &mut desk.put_away;
    for view in View::all() {
        let exhibits = &mut shown.scene.exhibits;
        let is_shown = exhibits.iter().any(|exhibit| exhibit.view.name() == view.name());
        let misfit = view.misfit(&shown.subject.run, &shown.subject.metrics);
        let button = ui.add_enabled(is_shown || misfit.is_none(), Button::new(view.name()).selected(is_shown));
        if button.on_hover_text(view.about()).on_disabled_hover_text(misfit.unwrap_or_default()).clicked() {
            let is_this = |exhibit: &mut Exhibit| exhibit.view.name() == view.name();
            if is_shown {
                put_away.extend(exhibits.extract_if(.., is_this));
                shown.scene.camera = None;
            } else {
                let kept: Vec<_> = put_away.extract_if(.., is_this).collect();
                exhibits.extend(kept);
                let has_own_look = view.look().is_some();
                let index = shown.scene.exhibit(view, &shown.subject);
                shown.scene.leave_room();
                (shown.scene.camera, desk.destination) = (None, has_own_look.then_some(Destination::Exhibit(index)));
            }
        }
    }
}

fn right_end(ui: &mut Ui, desk: &mut Desk, shown: &Shown) {
    command_button(ui, &mut desk.commands, Command::Help, Button::new("?").selected(desk.shows_help));
    desk.shows_inspector ^= ui.add(Button::new("Inspector").selected(desk.shows_inspector)).clicked();
    for (panel, name) in [(Left::Summary, "Summary"), (Left::Findings, "Findings")] {
        if ui.add(Button::new(name).selected(desk.left == Some(panel))).clicked() {
            desk.toggle(panel);
        }
    }
    let repairs: u64 = shown.subject.run.catalog().repairs.iter().map(|repair| repair.count).sum();
    if repairs > 0 {
        let warning = Button::new(RichText::new(counted(repairs, "repair")).color(theme::ALARM));
        if ui.add(warning).on_hover_text("The trace was damaged. Click to see how").clicked() {
            desk.left = Some(Left::Summary);
        }
    }
    ui.add(egui::Label::new(RichText::new(shown.scene.title()).color(theme::QUIET)).truncate());
}
