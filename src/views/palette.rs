//! The colours of the stage and of what stands on it. Band colours follow Okabe and Ito's set for
//! colour-blind readers, and outliers differ in brightness and by a glow as well as in hue.

use bytemuck::{Pod, Zeroable};

use super::Theme;
use crate::run::Band;

/// Red, green and blue in sRGB, and opacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    const fn opaque(red: u8, green: u8, blue: u8) -> Self {
        Self([red, green, blue, 255])
    }

    /// This colour with another opacity.
    pub fn faded(mut self, opacity: f32) -> Self {
        self.0[3] = (opacity * 255.0).round() as u8;
        self
    }

    /// Red, green and blue as amounts of light, and opacity, each from 0 to 1.
    pub fn linear(self) -> glam::Vec4 {
        let encoded = glam::Vec4::from(self.0.map(f32::from)) / 255.0;
        let light = |level: f32| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
        encoded.truncate().map(light).extend(encoded.w)
    }

    /// This colour moved by `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let mix = |from: u8, to: u8| (f32::from(from) + (f32::from(to) - f32::from(from)) * share).round() as u8;
        Self(std::array::from_fn(|channel| mix(self.0[channel], other.0[channel])))
    }
}

/// No colour.
pub const CLEAR: Colour = Colour([0; 4]);
/// The empty stage.
pub const BACKGROUND: Colour = Colour::opaque(0x09, 0x0c, 0x14);
/// What exhibits stand on.
pub const PLINTH: Colour = Colour::opaque(0x18, 0x20, 0x31);
/// What text is printed on.
pub const PAPER: Colour = Colour::opaque(0x11, 0x17, 0x25);
/// Glass, grids and rulers.
pub const STRUCTURE: Colour = Colour::opaque(0x6f, 0x94, 0xd0);
/// Titles.
pub const TEXT: Colour = Colour::opaque(0xe9, 0xee, 0xf7);
/// Ticks and notes.
pub const QUIET_TEXT: Colour = Colour::opaque(0x9b, 0xa9, 0xc0);
/// Processors that stand out.
pub const OUTLIER: Colour = Colour::opaque(0xff, 0x55, 0x6b);
/// Text about them.
pub const OUTLIER_TEXT: Colour = Colour::opaque(0xff, 0x8d, 0x9b);
/// The selection.
pub const SELECTED: Colour = Colour::opaque(0xff, 0xff, 0xff);
/// A processor that is drawn as a point.
pub const POINT: Colour = Colour::opaque(0x6c, 0xc4, 0xff);

/// What was tested and found in order.
pub const HEALTHY: Colour = Colour::opaque(0x3f, 0xc7, 0x9b);
/// The critical path.
pub const PATH: Colour = Colour::opaque(0xff, 0xf0, 0x8a);
/// The rooms that reveal most.
pub const BEST: Colour = Colour::opaque(0xff, 0xc8, 0x5c);
/// For things that only need telling apart. None is like the outliers or the selection.
pub const CATEGORIES: [Colour; 8] = [
    POINT,
    Colour::opaque(0x3d, 0xd6, 0x8c),
    Colour::opaque(0xf0, 0xe4, 0x42),
    Colour::opaque(0xb0, 0x8c, 0xff),
    Colour::opaque(0xe6, 0x9f, 0x24),
    Colour::opaque(0x2f, 0x62, 0xe0),
    Colour::opaque(0x12, 0x8f, 0x8f),
    Colour::opaque(0xa8, 0xa2, 0x90),
];

/// The colour of a difference from -1 to 1: blue for less, the outliers' red for more, and a quiet grey for none.
pub fn diverging(share: f32) -> Colour {
    let (none, less) = (Colour::opaque(0x46, 0x52, 0x6a), Colour::opaque(0x4d, 0xb8, 0xff));
    none.towards(if share < 0.0 { less } else { OUTLIER }, share.abs().min(1.0))
}

/// The colour of a ribbon at an `age` from 0 to 1.
pub fn ribbon(age: f32) -> Colour {
    let [new, middle, old] =
        [[0x7f, 0xe0, 0xff], [0x24, 0x6c, 0xf0], [0x12, 0x22, 0x78]].map(|[r, g, b]| Colour::opaque(r, g, b));
    if age < 0.4 { new.towards(middle, age / 0.4) } else { middle.towards(old, ((age - 0.4) / 0.6).min(1.0)) }
}

/// The colour of a band, the same everywhere.
pub fn band(band: Band) -> Colour {
    match band {
        Band::Compute => Colour::opaque(0x2f, 0x86, 0xd6),
        Band::System => Colour::opaque(0xb0, 0x8c, 0xe8),
        Band::Io => Colour::opaque(0xf0, 0xe4, 0x42),
        Band::Duplicated => Colour::opaque(0xa5, 0xd8, 0xf6),
        Band::Transfer => Colour::opaque(0x14, 0xb8, 0x8a),
        Band::Wait => Colour::opaque(0xe6, 0x9f, 0x24),
        Band::Idle => Colour::opaque(0x59, 0x64, 0x7a),
    }
}

/// The colour of a magnitude from 0 to 1. The darkest part of the ramp would vanish on the stage.
pub fn ramp(share: f32) -> Colour {
    let colorous::Color { r, g, b } = colorous::VIRIDIS.eval_continuous(0.2 + 0.8 * f64::from(share));
    Colour::opaque(r, g, b)
}

/// The partners of a selected processor, and the arcs to them.
pub const PARTNER: Colour = Colour::opaque(0x7d, 0xf5, 0xc8);
/// The operations that communication is split into, longest first. The last is for all the rest.
pub const OPERATIONS: [Colour; 6] = [
    Colour::opaque(0xe6, 0x9f, 0x24),
    Colour::opaque(0x14, 0xb8, 0x8a),
    Colour::opaque(0xb5, 0x5f, 0xc4),
    Colour::opaque(0xa9, 0xd6, 0x5c),
    Colour::opaque(0xa8, 0x5c, 0x22),
    Colour::opaque(0xa8, 0xa2, 0x90),
];

/// A light and a dark ink that no theme changes.
pub(super) const FIXED_INKS: [Colour; 2] = [Colour::opaque(0xff, 0xff, 0xfe), Colour::opaque(0x09, 0x0c, 0x15)];

/// The colour of words that are written on a `surface` of this colour. It changes with the theme if the surface does.
pub fn ink_on(surface: Colour) -> Colour {
    let brightness = |Colour([red, green, ..]): Colour| u32::from(red) + 2 * u32::from(green);
    let is_bright = brightness(surface) > 460;
    let is_fixed = is_bright == (brightness(Theme::Light.shown(surface)) > 410);
    (if is_fixed { FIXED_INKS } else { [SELECTED, BACKGROUND] })[usize::from(is_bright)]
}

/// The colour of a class of cache misses.
pub fn miss(class: crate::run::memory::MissClass) -> Colour {
    let own = [Colour::opaque(0x7f, 0x93, 0xb8), Colour::opaque(0x14, 0xb8, 0xa0), Colour::opaque(0xc8, 0x78, 0xf0)];
    [own[0], own[1], own[2], Colour::opaque(0xf6, 0xe8, 0x5a), OUTLIER][class as usize]
}

/// The colour of a thread in views of memory. None is like sharing or waiting.
pub fn thread(thread: u32) -> Colour {
    let [sky, green, _, violet, _, blue, teal, sand] = CATEGORIES;
    let [pearl, olive] = [Colour::opaque(0xf4, 0xdc, 0xe8), Colour::opaque(0x8f, 0xae, 0x3c)];
    [sand, sky, green, violet, pearl, blue, teal, olive][thread as usize % 8]
}
/// Messages.
pub const MESSAGE: Colour = Colour::opaque(0xb8, 0xf4, 0xff);
