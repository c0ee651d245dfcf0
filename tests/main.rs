//! Tests of the product as users meet it. They are one binary, so that Bevy is linked once.

#![cfg(test)]

mod bad_input;
mod commands;
#[cfg(unix)]
mod damage;
mod diagnosis;
mod drawings;
mod export;
mod folders;
#[cfg(feature = "viewer")]
mod pictures;
mod profiles;
mod reference;
mod scenes;
mod support;
mod text_traces;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
