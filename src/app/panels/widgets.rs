//! Small pieces that several panels use.

use bevy_egui::egui::{self, Align, Layout, RichText, Ui};

use super::theme;
use crate::analysis::RegionTime;
use crate::app::shortcuts::{self, Command};
use crate::run::text::{counted, percent, shortened};
use crate::run::time::{exact, rounded};
use crate::run::{Nanos, Run, TimeSpec};
use crate::views::palette::{self, Colour};
use crate::views::{Facts, Moment};

const SIDE_PANEL_WIDTH: f32 = 272.0;

/// A side panel that does not scroll by itself.
pub(super) fn fixed_side_panel(panel: egui::Panel) -> egui::Panel {
    panel.frame(theme::panel_frame()).resizable(false).exact_size(SIDE_PANEL_WIDTH)
}

pub(super) fn side_panel(ui: &mut Ui, panel: egui::Panel, contents: impl FnOnce(&mut Ui)) {
    fixed_side_panel(panel).show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, contents));
}

pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(title.to_uppercase()).small().extra_letter_spacing(1.2).color(theme::ACCENT));
}

pub(super) fn card(ui: &mut Ui, edge: egui::Color32, contents: impl FnOnce(&mut Ui)) {
    egui::Frame::new().fill(theme::CARD).stroke((1.0, edge)).corner_radius(5).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui);
    });
}

/// A card that lights up under the pointer, unless it has an `edge` of its own.
pub(super) fn clickable_card(
    ui: &mut Ui,
    edge: Option<egui::Color32>,
    contents: impl FnOnce(&mut Ui),
) -> egui::Response {
    let framed = |ui: &mut Ui| {
        let edge = edge.unwrap_or(if ui.response().hovered() { theme::ACCENT } else { theme::RULE });
        card(ui, edge, contents);
    };
    let response = ui.scope_builder(egui::UiBuilder::new().sense(egui::Sense::CLICK), framed).response;
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// A button that asks for `command`, and names its keys on hover.
pub(super) fn command_button(ui: &mut Ui, commands: &mut Vec<Command>, command: Command, button: egui::Button<'_>) {
    let (keys, effect) = shortcuts::describe(command, ui.ctx());
    let response = ui.add(button);
    if (if keys.is_empty() { response } else { response.on_hover_text(format!("{effect}  ({keys})")) }).clicked() {
        commands.push(command);
    }
}

/// Reads a typed time, or a share of `duration`, as nanoseconds.
pub(super) fn time_parser(duration: Nanos) -> impl Fn(&str) -> Option<f64> {
    move |text| Some(text.parse::<TimeSpec>().ok()?.resolve(duration) as f64)
}

pub(super) fn swatch(ui: &mut Ui, colour: Colour) {
    let (rect, _) = ui.allocate_exact_size(egui::Vec2::splat(10.0), egui::Sense::hover());
    ui.painter().rect_filled(rect, 2.0, theme::colour(colour));
}

/// A name on the left and a value on the right.
pub(super) fn row(ui: &mut Ui, colour: Option<Colour>, name: &str, value: &str) -> egui::Response {
    let size = egui::vec2(ui.available_width(), 16.0);
    let fill = |ui: &mut Ui| {
        ui.label(value);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if let Some(colour) = colour {
                swatch(ui, colour);
            }
            ui.add(egui::Label::new(RichText::new(name).color(theme::QUIET)).truncate());
        });
    };
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), fill).response
}

/// The exact numbers of `processor` at `moment`.
pub(super) fn facts(ui: &mut Ui, run: &Run, processor: u32, moment: Moment) {
    let facts = match Facts::of(run, processor, moment) {
        Ok(facts) => facts,
        Err(error) => return drop(ui.colored_label(theme::ALARM, error.to_string())),
    };
    ui.heading(facts.name);
    ui.weak(facts.place);
    if let Some(times) = facts.bands {
        if moment.interval.is_some() {
            ui.small("Its own time in the interval, without what it is short of the slowest:");
        }
        for (band, time) in times.each().filter(|&(_, time)| time > 0) {
            let share = percent(time as f64 / times.total() as f64);
            row(ui, Some(palette::band(band)), &format!("{}  {share}", band.name()), &exact(time));
        }
    }
    for (name, value) in &facts.rows {
        row(ui, None, name, value);
    }
}

pub(super) fn regions(ui: &mut Ui, regions: &[RegionTime]) {
    let time = |seconds: f64| rounded((seconds * 1e9).round() as i64);
    for region in regions.iter().take(12) {
        let source = region.source.as_ref().map(|source| format!("\n{}", shortened(&source.to_string(), 200)));
        let detail = format!("{}, {} without callees", counted(region.calls, "call"), time(region.exclusive_s))
            + &source.unwrap_or_default();
        row(ui, None, &shortened(&region.name, 200), &time(region.inclusive_s)).on_hover_text(detail);
    }
}
