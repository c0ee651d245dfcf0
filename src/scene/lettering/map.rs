//! The floors of a building at the right edge of the picture.

use glam::Vec2;

use super::{Font, Rect, Typesetter};
use crate::views::{MapFloor, palette};

const LARGEST_ROOM: f32 = 13.0;
/// What captions and legends may take at the top and the bottom together.
const CAPTIONS: f32 = 190.0;
const GAP: f32 = 8.0;

impl Typesetter<'_> {
    pub(super) fn set_map(&mut self, floors: &[MapFloor]) {
        let font = |floor: &MapFloor| Font { size: 12.0, is_bold: floor.is_here };
        let Some(names) = floors.iter().map(|floor| (self.width_of)(&floor.name, font(floor))).reduce(f32::max) else {
            return;
        };
        let (count, free) = (floors.len() as f32, self.screen.max - self.screen.min);
        let room = (((free.y - CAPTIONS) / count - GAP) / count).floor().clamp(3.0, LARGEST_ROOM);
        let (side, pitch) = (room * count, room * count + GAP);
        let size = Vec2::new(names + GAP + side, pitch * count - GAP);
        let corner =
            Vec2::new(self.screen.max.x - 24.0 - size.x, self.screen.min.y + (free.y - size.y) / 2.0 + 16.0).round();
        self.back(Rect::at(corner, size));
        for (index, floor) in floors.iter().enumerate() {
            let origin = corner + Vec2::new((names + GAP).round(), index as f32 * pitch);
            let text = self.size_of(&floor.name, font(floor));
            let colour = if floor.is_here { palette::TEXT } else { palette::QUIET_TEXT };
            self.write(&floor.name, origin + Vec2::new(-GAP - text.x, (side - text.y) / 2.0), font(floor), colour);
            for (row, rooms) in floor.rooms.iter().enumerate() {
                let at = |column: usize| origin + Vec2::new(column as f32, row as f32) * room;
                let patches = rooms
                    .iter()
                    .enumerate()
                    .map(|(column, &colour)| (Rect::at(at(column), Vec2::splat(room - 2.0)), colour));
                self.lettering.patches.extend(patches);
            }
        }
    }
}
