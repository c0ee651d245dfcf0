//! The captions of a picture that surrounds the viewer, gathered on one card ahead of them.

use glam::Vec2;

use super::{Rect, Subtitle, Typesetter};
use crate::views::palette;

impl Typesetter<'_> {
    /// Closes the captions that have been set into a card, and claims its room on the chart.
    pub(super) fn set_card(&mut self, subtitle: Option<&Subtitle>) {
        let captions = std::mem::take(&mut self.taken).into_iter().filter(|rect| rect.area() > 0.0).reduce(Rect::union);
        let mut card = captions.map(|rect| rect.grown(Vec2::new(14.0, 10.0)));
        self.lettering.drop_backing();
        if let Some(subtitle) = subtitle {
            self.screen.max.y = card.map_or(0.0, |card| card.max.y);
            self.set_subtitle(subtitle);
            card = self.lettering.patches.iter().map(|patch| patch.0).chain([self.screen]).reduce(Rect::union);
        }
        let Some(card) = card else { return };
        let plates = [(card.grown(Vec2::ONE), palette::STRUCTURE.towards(palette::PAPER, 0.6)), (card, palette::PAPER)];
        self.lettering.patches.splice(..0, plates);

        let rise = if self.head.card_stands { card.max.y } else { -4.0 };
        let shift = Vec2::new(self.screen.max.x / 2.0 - card.min.x.midpoint(card.max.x), -rise);
        let texts = self.lettering.texts.iter_mut().map(|text| &mut text.rect);
        for rect in self.lettering.patches.iter_mut().map(|patch| &mut patch.0).chain(texts) {
            *rect = Rect { min: rect.min + shift, max: rect.max + shift };
        }
        // Its straight edges are bent on the chart.
        let outline = [0.0, 0.5, 1.0].into_iter().flat_map(|across| [0.0, 1.0].map(|down| Vec2::new(across, down)));
        let places = outline.map(|share| self.head.sheet.at(card.min + shift + (card.max - card.min) * share));
        let charted = places.filter_map(|point| Some(Rect::at(self.head.charted(point)?.0, Vec2::ZERO)));
        self.taken.extend(charted.reduce(Rect::union));
    }
}
