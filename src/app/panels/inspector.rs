//! The selection and the exhibits' settings, on the right.

use bevy_egui::egui::{self, Ui};

use super::commands::Destination;
use super::widgets::{self, section};
use super::{Desk, runs, settings};
use crate::analysis::region_times;
use crate::app::Shown;
use crate::run::text::grouped;
use crate::run::time::rounded;
use crate::run::{NamedBlock, TimeSpec};
use crate::scene::{Exhibit, Placed};
use crate::views::{Controls, View};

const MOST_LISTED: usize = 2;

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, shown: &mut Shown, target: bevy::math::Vec3) {
    widgets::side_panel(ui, egui::Panel::right("inspector"), |ui| {
        selection(ui, desk, shown);
        let mut places: Vec<_> = shown.scene.arrange(&shown.subject).into_iter().enumerate().collect();
        // What the camera is on comes first.
        let distance = |placed: &Placed| placed.transform.transform_point3(placed.bounds.centre()).distance(target);
        if let Some(&(nearest, _)) = places.iter().min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))) {
            places[..=nearest].rotate_right(1);
        }
        for (index, placed) in places {
            ui.separator();
            let mut exhibit = shown.scene.exhibits[index].clone();
            ui.push_id(index, |ui| settings::show(ui, &mut exhibit, placed, &shown.subject));
            shown.scene.set_view(index, exhibit.view.clone(), &shown.subject);
            shown.scene.exhibits[index] = exhibit;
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

fn selection(ui: &mut Ui, desk: &mut Desk, shown: &mut Shown) {
    let Shown { scene, subject, .. } = shown;
    let (run, block) = (&subject.run, scene.selected_block(&subject.run));
    section(ui, "Selection");
    let typed = block.as_ref().map(|block| block.named(run.grid()).to_string()).unwrap_or_default();
    let example = match &run.grid().axis_names()[..] {
        [first, second, ..] if run.catalog().grid.is_meaningful() => {
            &format!("{first}=0-{},{second}=0", run.grid().sizes()[0] / 2)
        }
        _ => &format!("rank:0-{}", run.ranks() / 2),
    };
    settings::Form(ui).type_in("Block", &typed, example, &mut |text| {
        if text.trim().is_empty() {
            scene.let_go();
            return Ok(());
        }
        text.parse::<NamedBlock>()?.on(run.grid()).map(|block| scene.select(&block, run))
    });
    if let Some(block) = block.filter(|_| scene.selection.len() > 1) {
        ui.horizontal_wrapped(|ui| {
            ui.weak("Open as");
            for mut view in View::all().into_iter().filter(|view| view.misfit(run, &subject.metrics).is_none()) {
                if view.narrow(&block) && ui.small_button(view.name()).on_hover_text(view.about()).clicked() {
                    // All in it would be white.
                    scene.let_go();
                    desk.destination = Some(Destination::Exhibit(scene.add(&Exhibit::new(view), subject)));
                }
            }
        });
    }
    let selected = &scene.selection;
    if selected.is_empty() {
        ui.weak("Click a processor, or drag with Ctrl, to select in every exhibit.");
    }
    for &processor in selected.iter().take(MOST_LISTED) {
        runs::facts_in_each(ui, scene, subject, processor);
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
