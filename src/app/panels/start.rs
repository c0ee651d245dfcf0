//! Where to begin: a trace of one's own, the tour, or a lesson.

use bevy_egui::egui::{self, Button, RichText, Ui};

use super::widgets::{self, command_button, section};
use super::{Desk, theme};
use crate::app::presenter::Manner;
use crate::app::shortcuts::Command;
use crate::scene::Scene;

pub(super) fn show(ui: &mut Ui, desk: &mut Desk) {
    widgets::side_panel(ui, egui::Panel::left("start"), |ui| {
        ui.horizontal(|ui| {
            command_button(ui, &mut desk.commands, Command::Open, Button::new("Open a trace…").selected(true));
            command_button(ui, &mut desk.commands, Command::Tour(Manner::Preview), Button::new("Tour this run"));
        });
        section(ui, "Lessons, 2 to 3 minutes each");
        ui.spacing_mut().item_spacing.y = 4.0;
        let lessons = desk.lessons.get_or_insert_with(Scene::lessons);
        for (index, lesson) in lessons.iter().enumerate().filter_map(|(index, it)| Some((index, it.lesson.as_ref()?))) {
            let card = widgets::clickable_card(ui, None, |ui| {
                ui.horizontal(|ui| {
                    ui.label(RichText::new((index + 1).to_string()).color(theme::ACCENT));
                    ui.add(egui::Label::new(&lesson.title).truncate());
                });
            });
            if card.on_hover_text(lesson.question.to_string()).clicked() {
                desk.commands.push(Command::OpenLesson(index));
            }
        }
    });
}
