//! The JSON and the binary chunk of a `.glb` file.

use std::io::Write;

use bytemuck::cast_slice;
use glam::Vec2;
use serde_json::{Value, json};

use super::mesh::{Body, Mesh};
use super::texture::Texture;
use crate::output::projection::MAKER;
use crate::run::{Error, Result};

// glTF takes its codes from OpenGL.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;

const UNLIT: &str = "KHR_materials_unlit";
/// The indexes of the materials.
const SOLID: usize = 0;
const VEIL: usize = 1;

pub(super) struct Document {
    root: Value,
    binary: Vec<u8>,
    texture_size: Vec2,
}

impl Document {
    pub fn new(texture: &Texture) -> Result<Self> {
        let (texture_size, png) = texture.png()?;
        // A viewer that does not know the extension lights a matt surface.
        let root = json!({
            "asset": {"version": "2.0", "generator": MAKER},
            "extensionsUsed": [UNLIT],
            "scene": 0,
            "materials": [
                {"name": "Solid", "extensions": {UNLIT: {}}, "pbrMetallicRoughness": {"metallicFactor": 0}},
                {
                    "name": "See-through",
                    "extensions": {UNLIT: {}},
                    "pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": {"index": 0}},
                    "alphaMode": "BLEND",
                },
            ],
            "textures": [{"sampler": 0, "source": 0}],
            "samplers": [
                {"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE},
            ],
        });
        let mut document = Self { root, binary: Vec::new(), texture_size };
        let view = document.view(&png, json!({}));
        document.push("images", json!({"name": "Letters and fades", "bufferView": view, "mimeType": "image/png"}));
        Ok(document)
    }

    /// Adds `item` to a list, and returns its index. A list is made on first use, since none may be empty.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items: Vec<_> = self.root[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.root[list] = items.into();
        index
    }

    fn view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.binary.len().into(), bytes.len().into());
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], target: u32, mut accessor: Value) -> usize {
        accessor["bufferView"] = self.view(cast_slice(items), json!({"target": target})).into();
        accessor["count"] = items.len().into();
        self.push("accessors", accessor)
    }

    fn primitive(&mut self, mesh: Mesh, material: usize) -> Option<Value> {
        let bounds = mesh.bounds()?;
        let positions = json!({"componentType": FLOAT, "type": "VEC3", "min": bounds.min, "max": bounds.max});
        let colours = json!({"componentType": UNSIGNED_SHORT, "type": "VEC4", "normalized": true});
        let mut attributes = json!({
            "POSITION": self.accessor(&mesh.positions, ARRAY_BUFFER, positions),
            "COLOR_0": self.accessor(&mesh.colours, ARRAY_BUFFER, colours),
        });
        if material == VEIL {
            let shares: Vec<_> = mesh.texels.iter().map(|texel| texel / self.texture_size).collect();
            let accessor = self.accessor(&shares, ARRAY_BUFFER, json!({"componentType": FLOAT, "type": "VEC2"}));
            attributes["TEXCOORD_0"] = accessor.into();
        }
        let indexes = json!({"componentType": UNSIGNED_INT, "type": "SCALAR"});
        let indexes = self.accessor(&mesh.indexes, ELEMENT_ARRAY_BUFFER, indexes);
        Some(json!({"attributes": attributes, "indices": indexes, "material": material}))
    }

    /// The node of `body`, unless it is empty.
    pub fn body(&mut self, name: &str, body: Body) -> Option<usize> {
        let meshes = [(body.solid, SOLID), (body.veil, VEIL)].into_iter();
        let primitives: Vec<_> = meshes.filter_map(|(mesh, material)| self.primitive(mesh, material)).collect();
        (!primitives.is_empty()).then(|| {
            let mesh = self.push("meshes", json!({"name": name, "primitives": primitives}));
            self.push("nodes", json!({"name": name, "mesh": mesh}))
        })
    }

    pub fn parent(&mut self, name: &str, mut node: Value, children: &[usize]) -> usize {
        node["name"] = name.into();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        self.push("nodes", node)
    }

    pub fn write(mut self, mut file: impl Write) -> Result<()> {
        self.push("buffers", json!({"byteLength": self.binary.len()}));
        let mut text = self.root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = u32::try_from(12 + 8 + text.len() + 8 + self.binary.len())
            .map_err(|_| Error::Invalid("the model is larger than the 4 GiB that a .glb holds".to_owned()))?;
        file.write_all([*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, chunk) in [(*b"JSON", &text), (*b"BIN\0", &self.binary)] {
            file.write_all([(chunk.len() as u32).to_le_bytes(), kind].as_flattened())?;
            file.write_all(chunk)?;
        }
        Ok(())
    }
}
