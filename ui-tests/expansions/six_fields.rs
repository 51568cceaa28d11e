use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, radius = 80.0, except = shooter)]
pub struct Shot {
    pub shooter: EntityId,
    pub target: Option<EntityId>,
    #[field(codec = Quant(-4096.0, 4096.0, 20))]
    pub at: [f32; 3],
    #[field(codec = U16, saturate)]
    pub damage: u32,
    pub critical: bool,
    #[field(max = 32)]
    pub weapon: String,
}
