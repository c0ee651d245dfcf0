//! Where each room of the skyscraper lies.

use glam::Vec3;

use crate::views::Aabb;
use crate::views::rooms::Room;

pub(super) const SIZE: Vec3 = Vec3::new(62.0, 104.0, 62.0);
/// The height of the podium, and that of the top floor's ceiling.
pub(super) const GROUND: f32 = 3.0;
pub(super) const ROOF: f32 = 98.0;
/// Where the most revealing room stands enlarged, beside the building.
pub(super) const SHOWCASE: Aabb = Aabb { min: Vec3::new(-132.0, 26.0, -56.0), max: Vec3::new(-72.0, 86.0, 4.0) };
/// The share of its lot that a room takes.
const FILLED: f32 = 0.8;

/// The indexes of a room's metrics across, up and deep.
pub(super) type Address = [usize; 3];

/// The first metric has the top floor, the right side and the back. So the rooms of [`Plan::is_original`] are those
/// at the top, the left and the front, where nothing hides them from home.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// The number of metrics.
    pub side: usize,
    pub hides_mirrors: bool,
}

impl Plan {
    /// Of the rooms that have the same metrics in another order, whether this is the one that stands for all.
    pub fn is_original([across, up, deep]: Address) -> bool {
        up <= deep && deep <= across && (across == deep || deep != up)
    }

    pub fn has(self, address: Address) -> bool {
        address.iter().all(|&index| index < self.side) && (!self.hides_mirrors || Self::is_original(address))
    }

    /// Floor by floor from the top, and on each as words on a page: from the back left to the front right.
    pub fn addresses(self) -> impl Iterator<Item = Address> {
        let side = self.side;
        let all =
            (0..side.pow(3)).map(move |index| [side - 1 - index % side, index / side / side, index / side % side]);
        all.filter(move |&address| self.has(address))
    }

    fn pitch(self) -> Vec3 {
        SIZE.with_y(ROOF - GROUND) / self.side as f32
    }

    pub fn room(self, address: Address) -> Room {
        let [across, up, deep] = address.map(|index| index as f32);
        let (pitch, size) = (self.pitch(), self.pitch().x * FILLED);
        let floor =
            Vec3::new(SIZE.x / 2.0, ROOF, -SIZE.z / 2.0) + pitch * Vec3::new(-across - 0.5, -up - 1.0, deep + 0.5);
        let Aabb { min, max } = Aabb::standing(Vec3::splat(size));
        Room::new(Aabb { min: min + floor, max: max + floor }, address)
    }
}
