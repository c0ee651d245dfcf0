//! Tests of the product as users meet it. They are one binary, so that Bevy is linked once.

#![cfg(test)]

mod bad_input;
mod commands;
mod drawings;
#[cfg(feature = "viewer")]
mod pictures;
mod reference;
mod scenes;
mod support;
mod text_traces;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
