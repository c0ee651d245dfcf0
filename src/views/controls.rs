//! How a view offers its settings.

use std::ops::RangeInclusive;

use super::palette::Colour;

/// A panel in which a view offers its settings, without knowing how the panel is made.
pub trait Controls {
    /// Offers a choice of one of `options`, and returns the index of a new choice.
    fn choose(&mut self, name: &str, options: &[String], chosen: usize) -> Option<usize>;

    /// Offers a choice of metric and of a logarithmic scale. Returns the index of a new choice, and that scale.
    fn choose_axis(&mut self, name: &str, options: &[String], chosen: usize, is_log: bool) -> (Option<usize>, bool);

    /// Offers a switch, with a swatch unless `colour` is clear, and returns whether it was flipped.
    fn switch(&mut self, name: &str, colour: Colour, on: bool) -> bool;

    /// Offers a slider, and returns a new value.
    fn slide(&mut self, name: &str, value: f64, range: RangeInclusive<f64>, step: f64) -> Option<f64>;

    /// Offers a line to type in, which shows `text` or else an `example`. While the user types, `accept` is given
    /// each version, and says what is wrong with it.
    fn type_in(&mut self, name: &str, text: &str, example: &str, accept: &mut dyn FnMut(&str) -> Result<(), String>);

    /// Offers a button, and returns whether it was pressed.
    fn press(&mut self, name: &str) -> bool;

    /// Says something.
    fn note(&mut self, text: &str);
}
