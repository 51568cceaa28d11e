use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, radius = 80.0, space = map)]
pub struct Explosion {
    #[field(codec = Quant(-4096.0, 4096.0, 20))]
    pub at: [f32; 3],
    pub map: SpaceId,
    #[ignore]
    pub roll_seed: u64,
}
