//! The selection and the exhibits' settings, on the right.

use bevy_egui::egui::{self, Ui};

use super::settings;
use super::widgets::{self, section};
use crate::analysis::region_times;
use crate::app::Shown;
use crate::run::TimeSpec;
use crate::run::text::grouped;
use crate::run::time::rounded;

const MOST_LISTED: usize = 8;

pub(super) fn show(ui: &mut Ui, shown: &mut Shown) {
    widgets::side_panel(ui, egui::Panel::right("inspector"), |ui| {
        selection(ui, shown);
        let places = shown.scene.arrange(&shown.subject.run);
        for (index, (exhibit, placed)) in shown.scene.exhibits.iter_mut().zip(places).enumerate() {
            ui.separator();
            ui.push_id(index, |ui| settings::show(ui, exhibit, placed, &shown.subject));
        }
        if shown.scene.sound.on {
            ui.separator();
            section(ui, "Sound");
            ui.push_id("sound", |ui| shown.scene.sound.offer(&shown.subject, &mut settings::Form(ui)));
        }
        if shown.subject.run.catalog().has_timeline {
            ui.separator();
            ageing(ui, shown);
        }
    });
}

fn ageing(ui: &mut Ui, Shown { scene, subject, .. }: &mut Shown) {
    section(ui, "Silent processors");
    let ([dims, gone], duration) = (scene.ageing.times(subject), subject.run.catalog().duration);
    for (name, mut time, setting) in
        [("Dim after", dims, &mut scene.ageing.dims_after), ("Gone after", gone, &mut scene.ageing.gone_after)]
    {
        settings::field(ui, name, |ui| {
            let number = egui::DragValue::new(&mut time).range(0..=i64::MAX).speed(duration as f64 / 500.0);
            let number =
                number.custom_formatter(|time, _| rounded(time as i64)).custom_parser(widgets::time_parser(duration));
            if ui.add(number).changed() {
                *setting = Some(TimeSpec::Time(time));
            }
        });
    }
}

fn selection(ui: &mut Ui, shown: &Shown) {
    let (run, selected) = (&shown.subject.run, &shown.scene.selection);
    section(ui, "Selection");
    if selected.is_empty() {
        ui.weak("Click a processor to select it in every exhibit.");
    }
    for &processor in selected.iter().take(MOST_LISTED) {
        widgets::facts(ui, run, processor, shown.scene.clock.moment(run).window);
        ui.add_space(4.0);
    }
    if selected.len() > MOST_LISTED {
        ui.weak(format!("and {} more", grouped((selected.len() - MOST_LISTED) as u64)));
    }
    if let Some(&only) = selected.first().filter(|_| selected.len() == 1 && !run.is_counters_only()) {
        egui::CollapsingHeader::new("Regions, whole run").show(ui, |ui| {
            match region_times(run, only..only + 1, run.whole()) {
                Ok(regions) => widgets::regions(ui, &regions),
                Err(error) => drop(ui.weak(error.to_string())),
            }
        });
    }
}
