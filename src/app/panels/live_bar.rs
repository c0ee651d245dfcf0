//! A running program: how it stands, its knobs, and how to connect one.

use bevy_egui::egui::{self, Align, Button, Color32, Layout, RichText, Ui, vec2};

use super::widgets::{command_button, section};
use super::{Desk, theme};
use crate::app::Shown;
use crate::app::live::Live;
use crate::app::shortcuts::Command;
use crate::live::{Counts, Feed, Knob, State};
use crate::run::text::{counted, grouped, percent, shortened, significant};
use crate::views::palette;

const HEALTHY: Color32 = theme::colour(palette::HEALTHY);
const TURNED: Color32 = theme::colour(palette::BEST);
/// From here on a load balance is shown as good.
const BALANCED: f64 = 0.9;
const KNOB_WIDTH: f32 = 420.0;
const CARD_WIDTH: f32 = 520.0;

fn light(ui: &mut Ui, colour: Color32, word: &str) {
    let (room, _) = ui.allocate_exact_size(vec2(12.0, 12.0), egui::Sense::hover());
    ui.painter().circle_filled(room.center(), 7.0, colour.gamma_multiply(0.25));
    ui.painter().circle_filled(room.center(), 4.0, colour);
    ui.label(RichText::new(word.to_uppercase()).small().extra_letter_spacing(1.2).color(colour));
}

fn alarm(ui: &mut Ui, text: String, detail: &str) {
    ui.add(egui::Label::new(RichText::new(text).color(theme::ALARM)).truncate()).on_hover_text(detail);
}

/// What has gone wrong, if anything has.
fn troubles(ui: &mut Ui, State { counts, silent, refusals, fault, .. }: &State) {
    if counts.silent > 0 {
        let named: Vec<_> = silent.iter().map(u32::to_string).collect();
        let others = u64::from(counts.silent) - named.len() as u64;
        let others = if others > 0 { format!(" and {} more", grouped(others)) } else { String::new() };
        alarm(ui, format!("silent: rank {}{others}", named.join(", ")), "No report has come for a second");
    }
    if counts.dropped > 0 {
        let detail = "Ranks could not send them in time. Totals stay right, and detail in time is lost";
        alarm(ui, format!("{} dropped", counted(counts.dropped, "report")), detail);
    }
    if counts.refused > 0 {
        alarm(ui, format!("{} refused", counted(counts.refused, "connection")), &refusals.join("\n"));
    }
    if let Some(fault) = fault {
        alarm(ui, fault.clone(), fault);
    }
}

fn ranks(Counts { ranks, connected, .. }: Counts) -> String {
    let all = counted(ranks.into(), "rank");
    if connected == ranks || connected == 0 { all } else { format!("{} of {all}", grouped(connected.into())) }
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, live: &mut Live, shown: &Shown) {
    let (state, clock) = (live.state.clone(), &shown.scene.clock);
    let is_running = state.counts.connected > 0;
    egui::Panel::bottom("live").frame(theme::bar_frame()).show(ui, |ui| {
        ui.horizontal(|ui| {
            match () {
                () if !is_running => light(ui, theme::QUIET, "Ended"),
                () if clock.follows() => light(ui, HEALTHY, "Live"),
                () => light(ui, TURNED, if live.is_hidden { "Running" } else { "Looking back" }),
            }
            if live.is_hidden {
                live.is_wanted |= ui.add(Button::new("Show the live run").selected(true)).clicked();
            } else if is_running && !clock.follows() {
                let back = Button::new("Back to the present").selected(true);
                command_button(ui, &mut desk.commands, Command::FollowPresent, back);
            }
            ui.add_space(6.0);
            ui.label(ranks(state.counts)).on_hover_text(counted(state.counts.reports, "report"));
            if let Some(balance) = live.balance {
                ui.separator();
                ui.weak("load balance");
                let figure = RichText::new(percent((balance * 100.0).round() / 100.0)).size(15.0);
                ui.label(figure.color(if balance >= BALANCED { HEALTHY } else { theme::ALARM }))
                    .on_hover_text("The mean computing time over the longest, in the window");
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 20.0;
                if let Some(path) = live.attending.recording.as_ref().filter(|_| state.fault.is_none()) {
                    let word = if state.is_last { "recorded" } else { "recording" };
                    ui.weak(word).on_hover_text(path.display().to_string());
                }
                if let Some(lag) = live.lags.lately().filter(|_| clock.follows()) {
                    ui.weak(format!("{:.1} s behind", lag.as_secs_f64()));
                }
                troubles(ui, &state);
            });
        });
        if is_running && !state.knobs.is_empty() {
            let across = ((ui.available_width() / KNOB_WIDTH) as usize).max(1);
            egui::ScrollArea::vertical().max_height(86.0).min_scrolled_height(86.0).show(ui, |ui| {
                for some in state.knobs.chunks(across) {
                    ui.horizontal(|ui| some.iter().for_each(|each| knob(ui, each, &live.attending.feed)));
                }
            });
        }
    });
}

fn knob(ui: &mut Ui, knob: &Knob, feed: &Feed) {
    // The server hears of a turn a moment later than the hand makes it.
    let (id, [low, high]) = (egui::Id::new(("knob", &knob.name)), knob.range);
    let turned = ui.data(|data| data.get_temp::<[Option<f64>; 2]>(id)).filter(|turned| turned[0] == knob.wanted);
    let mut value = turned.and_then(|turned| turned[1]).or(knob.wanted).unwrap_or(knob.value);
    ui.allocate_ui_with_layout(vec2(KNOB_WIDTH - 10.0, 22.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(KNOB_WIDTH - 10.0);
        let hint = format!("{}, from {} to {}", knob.title(), significant(low, 4), significant(high, 4));
        ui.label(RichText::new(shortened(&knob.name, 16)).color(TURNED)).on_hover_text(hint);
        ui.spacing_mut().slider_width = 190.0;
        ui.visuals_mut().widgets.inactive.bg_fill = theme::RULE.gamma_multiply(1.6);
        ui.visuals_mut().selection.bg_fill = TURNED.gamma_multiply(0.7);
        let slider = egui::Slider::new(&mut value, low..=high).clamping(egui::SliderClamping::Edits);
        if ui.add(slider.trailing_fill(true).update_while_editing(false)).changed() {
            feed.turn(&knob.name, value);
            ui.data_mut(|data| data.insert_temp(id, [knob.wanted, Some(value)]));
        }
        if value.to_bits() != knob.value.to_bits() {
            let still = RichText::new(format!("now {}", significant(knob.value, 3))).small().color(theme::QUIET);
            ui.label(still).on_hover_text("What the program works with. It takes a change at a point that it chooses");
        }
    });
}

/// A line to type, with a button that copies it.
fn shell_line(ui: &mut Ui, line: &str) {
    egui::Frame::new().fill(theme::CARD).corner_radius(4).inner_margin(vec2(10.0, 5.0)).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::TOP), |ui| {
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(line.to_owned());
            }
            ui.with_layout(Layout::top_down(Align::LEFT), |ui| {
                ui.add_space(3.0);
                ui.label(RichText::new(line).monospace().color(theme::ACCENT));
            });
        });
    });
}

/// What is shown before the first report.
pub(super) fn show_waiting(ui: &mut Ui, Live { attending, state, .. }: &Live) {
    ui.set_width(CARD_WIDTH);
    ui.add_space(4.0);
    if state.is_last && state.snapshot.is_none() {
        ui.heading(RichText::new("The program ended, and nothing reported").color(theme::ALARM));
        ui.label("It must call MPI through a shared library, or use tracescape.h. Its own output is in the terminal.");
    } else {
        ui.heading(if state.counts.connected > 0 {
            "The first reports are coming in"
        } else {
            "Waiting for a program"
        });
        ui.horizontal(|ui| light(ui, HEALTHY, &format!("Listening at {}", attending.address)));
    }
    if let Some(command) = &attending.command {
        section(ui, "Started");
        shell_line(ui, command);
    } else if let Some(line) = &attending.sourcing {
        section(ui, "Give its shell the address and the token");
        shell_line(ui, line);
        section(ui, "Then start it");
        ui.weak("An unmodified MPI program:");
        shell_line(ui, "LD_PRELOAD=$(tracescape live --probe) mpirun -n 8 ./app");
        ui.weak("Any other program, through a C header or a few lines of Python:");
        shell_line(ui, "tracescape live --sources kit");
        section(ui, "From a cluster");
        ui.weak("Copy that file there, and let its port lead here:");
        shell_line(ui, &format!("ssh -R {}:{} CLUSTER", attending.address.port(), attending.address));
    }
    if !state.refusals.is_empty() {
        section(ui, "Refused");
    }
    for refusal in state.refusals.iter().rev().take(3) {
        ui.colored_label(theme::ALARM, refusal);
    }
    ui.add_space(4.0);
}
