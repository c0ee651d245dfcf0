//! Mends what `bevy_egui` tells egui about the modifier keys.

use bevy::input::keyboard::Key;
use bevy::prelude::*;
use bevy_egui::egui::{Event, Modifiers};
use bevy_egui::{EguiInput, EguiPreUpdateSet};

pub(super) fn plugin(app: &mut App) {
    let mend = (keep_brief_modifiers, drop_repeated_modifiers).chain();
    app.add_systems(PreUpdate, mend.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass));
}

/// Events carry the modifiers as they are at the end of the frame, so in a slow frame Ctrl+S
/// would be a plain S.
fn keep_brief_modifiers(mut input: Single<&mut EguiInput>, keys: Res<ButtonInput<Key>>) {
    let command_key = if cfg!(target_os = "macos") { Key::Super } else { Key::Control };
    let [ctrl, shift, command] = [Key::Control, Key::Shift, command_key].map(|key| keys.just_released(key));
    for event in &mut input.events {
        if let Event::Key { modifiers, .. }
        | Event::PointerButton { modifiers, .. }
        | Event::ModifiersChanged(modifiers) = event
        {
            *modifiers |= Modifiers { ctrl, shift, command, ..Modifiers::NONE };
        }
    }
}

/// They are reported in every frame, and egui asks for another frame after any event, so the
/// window would never rest.
fn drop_repeated_modifiers(mut input: Single<&mut EguiInput>, mut known: Local<Modifiers>) {
    input.events.retain(|event| match *event {
        Event::ModifiersChanged(now) => std::mem::replace(&mut *known, now) != now,
        _ => true,
    });
}
