//! The egui panels around the world. They edit the scene and nothing else.

mod commands;
mod dialogs;
mod findings;
mod hint;
mod input;
mod inspector;
mod intervals;
mod lightening;
mod live_bar;
mod overlays;
mod run_panel;
mod runs;
mod scope_bar;
mod settings;
mod sheets;
mod sound_bar;
mod start;
mod strip;
mod theme;
mod top_bar;
mod tour;
mod tour_bar;
mod tour_commands;
mod transport;
mod widgets;
mod world;

use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use self::commands::Destination;
use self::dialogs::Dialogs;
use super::camera::Eye;
use super::composing::Hovered;
use super::exhibits::Exhibited;
use super::gamepad::{Grip, Pads};
use super::hearing::Hearing;
use super::leaving::Leaving;
use super::live::Live;
use super::loading::{Loading, Survey};
use super::pace::Pace;
use super::presenter::Presenter;
use super::shortcuts::{self, Command};
use super::viewing::Viewing;
use super::watching::Watch;
use super::{Screen, Shown, Trouble};
use crate::scene::{Exhibit, Scene, Stop, Subtitle, Viewport};

/// At the start and after a resize, Bevy and egui need a few frames that must not wait for input.
const SETTLING_FRAMES: u32 = 12;
/// In narrower windows the panels start folded.
const WIDTH_FOR_INSPECTOR: f32 = 1400.0;
const WIDTH_FOR_TWO_PANELS: f32 = 1900.0;
const HEIGHT_FOR_HINT: f32 = 560.0;
const HEIGHT_FOR_STRIP_IN_TOUR: f32 = 860.0;

/// The state of the panels themselves, which is no part of a scene.
#[derive(Default)]
struct Desk {
    /// The window's size, once it has one, and the frames drawn at it.
    size: Option<UVec2>,
    frames: u32,
    /// Exhibits that were switched off, with their settings.
    put_away: Vec<Exhibit>,
    left: Option<Left>,
    intervals: intervals::Intervals,
    shows_inspector: bool,
    shows_help: bool,
    is_flying: bool,
    /// What buttons and keys have asked for in this frame.
    commands: Vec<Command>,
    /// Good news, which stays until the next click or key.
    notice: Option<String>,
    dialogs: Dialogs,
    /// The field that had the cursor at the end of the last frame.
    focus: Option<egui::Id>,
    destination: Option<Destination>,
    /// How far the wheel has turned beyond the lines that it has scrolled.
    scrolled: f32,
    /// The brush that is being dragged.
    brush: Option<world::Brush>,
    /// The title and the caption of the chosen stop.
    drafts: [tour::Draft; 2],
    /// The stop that was last removed, and its index.
    removed_stop: Option<(usize, Stop)>,
    lessons: Option<Vec<Scene>>,
    /// The stop at which the pointer last did something. At any other, it points at nothing.
    pointed_at_stop: Option<usize>,
}

/// What the left panel holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Left {
    Findings,
    Intervals,
    Summary,
    Tour,
    Start,
}

impl Desk {
    fn toggle(&mut self, panel: Left) {
        self.left = (self.left != Some(panel)).then_some(panel);
    }
}

/// The parts of the app that commands act on.
#[derive(bevy::ecs::system::SystemParam)]
struct Workings<'w, 's> {
    shown: Option<ResMut<'w, Shown>>,
    eye: Single<'w, 's, &'static mut Eye>,
    screen: ResMut<'w, Screen>,
    loading: ResMut<'w, Loading>,
    trouble: ResMut<'w, Trouble>,
    pace: ResMut<'w, Pace>,
    hearing: ResMut<'w, Hearing>,
    presenter: ResMut<'w, Presenter>,
    watch: Res<'w, Watch>,
    leaving: ResMut<'w, Leaving>,
    viewing: Viewing<'w>,
    live: Option<ResMut<'w, Live>>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((input::plugin, lightening::plugin)).add_systems(EguiPrimaryContextPass, show);
}

fn show(
    mut contexts: EguiContexts,
    mut desk: Local<Desk>,
    mut workings: Workings,
    mut hovered: ResMut<Hovered>,
    window: Single<&Window, With<PrimaryWindow>>,
    survey: Option<Res<Survey>>,
    pads: Res<Pads>,
    exhibits: Query<&Exhibited>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let (desk, whole) = (&mut *desk, context.viewport_rect());
    if desk.size.is_none() {
        theme::apply(context);
        desk.shows_inspector = window.width() >= WIDTH_FOR_INSPECTOR;
        desk.left = (window.width() >= WIDTH_FOR_TWO_PANELS).then_some(Left::Findings);
    }
    let size = window.physical_size();
    desk.frames = if desk.size.replace(size) == Some(size) { desk.frames.saturating_add(1) } else { 0 };
    workings.pace.is_moving |= desk.frames < SETTLING_FRAMES;
    if let Some(survey) = survey.as_ref().filter(|survey| survey.is_changed()) {
        theme::add_fonts(context, &survey.faces);
        desk.put_away.clear();
        desk.intervals = default();
        let is_demo = workings.shown.as_ref().is_some_and(|shown| shown.is_demo);
        desk.left = if is_demo { Some(Left::Start) } else { desk.left.filter(|&left| left != Left::Start) };
    }
    // Escape has already taken the cursor out of a field, and must do no more than that.
    let takes_keys = desk.focus.is_none()
        && !context.egui_wants_keyboard_input()
        && !desk.dialogs.is_open()
        && !context.any_popup_open();
    if takes_keys {
        desk.commands.extend(context.input_mut(|input| shortcuts::pressed(input, workings.presenter.outing.is_some())));
    }
    let is_gripped = follow_pads(&mut pads.grip(), desk, &mut workings);
    let is_touched = is_gripped || context.input(|input| !input.events.is_empty());
    if let Some(outing) = workings.presenter.outing.as_mut().filter(|_| is_touched) {
        outing.touch();
    }

    let background = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(whole);
    let mut ui = egui::Ui::new(context.clone(), "desk".into(), background);
    if !workings.presenter.fills_screen() {
        show_panels(&mut ui, desk, &mut workings, survey.as_deref());
    }
    if let Some((shown, outing)) = workings.shown.as_deref().zip(workings.presenter.outing.as_mut()) {
        tour_bar::show_knob(&mut ui, shown, outing);
    }

    let free = ui.available_rect_before_wrap();
    let [min, max, size] = [free.min, free.max, whole.max].map(|corner| Vec2::new(corner.x, corner.y));
    let shared = workings.viewing.eyes.share(Viewport { size, min, max });
    let viewport = if workings.presenter.outing.is_some() { Subtitle::above(shared) } else { shared };
    *workings.screen = Screen { viewport, pixels_per_point: context.pixels_per_point() };
    let world = ui.allocate_rect(
        free.with_max_y(max.y - (shared.max.y - viewport.max.y)),
        egui::Sense::CLICK | egui::Sense::DRAG,
    );
    if let Some(destination) = desk.destination.take() {
        commands::fly(destination, &mut workings);
        workings.pace.is_moving = true;
    }
    let pointed_at = world::handle(&world, desk, &mut workings, &exhibits, takes_keys);
    hovered.0 = pointed_at.map(|(_, processor)| processor);
    overlays::show(&world, desk, &mut workings, pointed_at);
    dialogs::show(context, desk, &mut workings);
    for command in std::mem::take(&mut desk.commands) {
        commands::carry_out(command, desk, &mut workings, world.hover_pos());
        workings.pace.is_moving = true;
    }
    desk.focus = context.memory(egui::Memory::focused);
    Ok(())
}

/// Returns whether a gamepad is being used.
fn follow_pads(grip: &mut Grip, desk: &mut Desk, workings: &mut Workings) -> bool {
    desk.commands.extend(grip.commands(workings.presenter.outing.is_some()));
    let moved = grip.movement(workings.pace.seconds, desk.is_flying).zip(workings.shown.as_deref_mut());
    let Some((movement, shown)) = moved else { return !desk.commands.is_empty() };
    workings.eye.steer(shown, movement);
    workings.pace.is_moving = true;
    true
}

fn show_panels(ui: &mut egui::Ui, desk: &mut Desk, workings: &mut Workings, survey: Option<&Survey>) {
    let (height, is_touring) = (ui.available_height(), workings.presenter.outing.is_some());
    top_bar::show(ui, desk, workings.shown.as_deref_mut());
    let Some((shown, survey)) = workings.shown.as_deref_mut().zip(survey) else { return };
    if let Some(outing) = &workings.presenter.outing {
        tour_bar::show_steps(ui, desk, shown, outing);
    } else if let Some(job) = workings.loading.diagnosing() {
        findings::show_search_under_way(ui, &job.progress);
    } else if shown.is_demo {
        hint::show_invitation(ui);
    } else if !shown.scene.others.is_empty() && shown.scene.lesson.is_none() {
        runs::show_line(ui, desk, shown);
    } else if desk.left != Some(Left::Findings) && !shown.subject.run.is_counters_only() {
        findings::show_offer(ui, desk, shown);
    }
    if height >= HEIGHT_FOR_HINT && !is_touring || shown.is_demo {
        hint::show_line(ui, desk.is_flying, &shown.scene);
    }
    if height >= HEIGHT_FOR_STRIP_IN_TOUR || !is_touring {
        transport::show(ui, desk, shown, &survey.overview);
    }
    if let Some(live) = workings.live.as_deref_mut() {
        live_bar::show(ui, desk, live, shown);
    }
    if shown.scene.sound.on {
        sound_bar::show(ui, desk, shown, &workings.hearing);
    }
    match desk.left {
        Some(Left::Findings) => findings::show_panel(ui, desk, shown),
        Some(Left::Intervals) => workings.pace.is_moving |= desk.intervals.show(ui, shown),
        Some(Left::Summary) => run_panel::show(ui, shown, &survey.summary),
        Some(Left::Tour) => tour::show(ui, desk, shown, &mut workings.presenter),
        Some(Left::Start) => start::show(ui, desk),
        None => {}
    }
    if desk.shows_inspector {
        inspector::show(ui, desk, shown, workings.eye.pose.target);
    }
    if !is_touring {
        scope_bar::show(ui, desk, shown);
    }
}
