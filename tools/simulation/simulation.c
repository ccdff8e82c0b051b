#include "simulation.h"

#include "runtime/base/error.h"
#include "runtime/base/number.h"
#include "runtime/base/portable_math.h"

constexpr double MAX_SECONDS = 1e9;

tenon_status simulation_open(simulation *sim, const tenon_db *db, const tenon_scene *scene,
                             double step, uint64_t seed, trace_buffer *traces) {
    *sim = (simulation){.db = db, .step = step};
    TN_TRY(world_open(&sim->world, scene, traces));
    tenon_world world = world_get_callbacks(&sim->world);
    tenon_runner_options options = {.size = sizeof options, .seed = seed, .world = &world};
    return tenon_runner_create(db, &options, nullptr, &sim->runner);
}

void simulation_close(simulation *sim) {
    tenon_runner_destroy(sim->runner);
    world_close(&sim->world);
}

static tn_pose find_mount_pose(const tenon_db *db, uint32_t item, const char *kind) {
    tenon_joint_info mount = {.size = sizeof mount};
    for (uint32_t i = 0; tenon_mount_get(db, item, i, &mount) == TENON_OK; i++) {
        if (strcmp(mount.kind, kind) == 0) {
            return load_pose(mount.at, mount.rotation);
        }
    }
    return TN_POSE_IDENTITY;
}

// Gives the runner the pose of every part. A tenon_shape would cover only one object, without the
// parts that are worn or held.
static tenon_status set_part_poses(const simulation *sim) {
    const tenon_assembly *assembly = tenon_actor_assembly(sim->runner, sim->actor);
    tn_pose poses[TENON_MAX_PARTS];
    poses[TENON_ROOT] = TN_POSE_IDENTITY;
    for (uint32_t part = 1; part < tenon_part_count(assembly); part++) {
        tenon_part_info child = {.size = sizeof child}, parent = child;
        tenon_joint_info point = {.size = sizeof point};
        TN_TRY(tenon_part_get(assembly, part, &child));
        TN_TRY(tenon_part_get(assembly, child.parent, &parent));
        TN_TRY(tenon_point_get(sim->db, parent.item, child.point, &point));
        TN_ASSERT(child.parent < part);
        tn_pose joint = tn_pose_compose(poses[child.parent], load_pose(point.at, point.rotation));
        poses[part] = tn_pose_compose(
            joint, tn_pose_inverse(find_mount_pose(sim->db, child.item, point.kind)));
        tn_vec3 p = poses[part].position;
        tn_quat q = poses[part].rotation;
        TN_TRY(tenon_actor_set_part_pose(sim->runner, sim->actor, part, (double[]){p.x, p.y, p.z},
                                         (double[]){q.x, q.y, q.z, q.w}));
    }
    return TENON_OK;
}

tenon_status simulation_add_actor(simulation *sim, const tenon_assembly *assembly,
                                  const tenon_context *context, const tenon_assembly *other) {
    TN_TRY(tenon_actor_add(sim->runner, assembly, context, &sim->actor));
    TN_TRY(tenon_actor_set_other(sim->runner, sim->actor, other));
    TN_TRY(tenon_actor_set_holder(sim->runner, sim->actor, world_get_holder(&sim->world)));
    return set_part_poses(sim);
}

bool simulation_parse_seconds(const char *text, double *seconds) {
    return tn_parse_number(tn_make_text(text), seconds) && *seconds >= 0 && *seconds <= MAX_SECONDS;
}

uint64_t simulation_count_ticks(double seconds, double step) {
    return (uint64_t)tn_round(seconds / step, 1, TN_ROUND_DOWN) + 1;
}

double simulation_get_time(const simulation *sim, uint64_t tick) {
    return tn_round((double)tick * sim->step, sim->step, TN_ROUND_NEAREST);
}

static tenon_status apply_due_events(simulation *sim) {
    const tenon_scene *scene = sim->world.scene;
    double now = simulation_get_time(sim, sim->tick_count);
    sim->first_due_event = sim->next_event;
    for (; sim->next_event < scene->event_count; sim->next_event++) {
        const tenon_scene_event *event = &scene->events[sim->next_event];
        if (tn_round(event->time, sim->step, TN_ROUND_UP) > now) {
            break;
        }
        if (event->action == TENON_SCENE_SEND) {
            TN_TRY(tenon_actor_send(sim->runner, sim->actor, event->name, event->arguments,
                                    event->argument_count));
        } else {
            world_apply_event(&sim->world, event);
        }
    }
    return TENON_OK;
}

static tenon_status update_actor_pose(const simulation *sim) {
    const body_state *holder = &sim->world.bodies[world_get_holder(&sim->world)];
    double position[3], velocity[3];
    tn_vec3_store(holder->pose.position, position);
    tn_vec3_store(holder->velocity, velocity);
    tn_quat q = holder->pose.rotation;
    return tenon_actor_set_pose(sim->runner, sim->actor, position, (double[]){q.x, q.y, q.z, q.w},
                                velocity);
}

// Bodies do not rotate, so a force's point of application is ignored.
static void accumulate_forces(simulation *sim) {
    for (uint32_t i = 0; i < tenon_command_count(sim->runner); i++) {
        if (simulation_get_command(sim, i).kind != TENON_COMMAND_FORCE) {
            continue;
        }
        double id = simulation_get_argument(sim, i, 0).value.number;
        tenon_argument force = simulation_get_argument(sim, i, 1);
        if (id < sim->world.scene->body_count) {
            body_state *body = &sim->world.bodies[(uint32_t)id];
            body->force = tn_vec3_add(body->force, tn_vec3_load(force.value.vec));
        }
    }
}

tenon_status simulation_tick(simulation *sim, tenon_error *error) {
    if (sim->tick_count > 0) {
        world_advance(&sim->world, sim->step);
    }
    tenon_status status = apply_due_events(sim);
    if (status == TENON_FULL) {
        return TN_FAIL(error, status,
                       "can't send the scene's next event: the event queue for one tick is full "
                       "(too many events, or too much list and text data)");
    }
    status = status ? status : update_actor_pose(sim);
    TN_TRY(tn_report_status(error, status ? status : tenon_tick(sim->runner, sim->step)));
    accumulate_forces(sim);
    sim->tick_count++;
    return TENON_OK;
}

tenon_command simulation_get_command(const simulation *sim, uint32_t index) {
    tenon_command found = {.size = sizeof found};
    [[maybe_unused]] tenon_status status = tenon_command_get(sim->runner, index, &found);
    TN_ASSERT(status == TENON_OK);
    return found;
}

tenon_argument simulation_get_argument(const simulation *sim, uint32_t index, uint32_t argument) {
    tenon_argument found = {};
    [[maybe_unused]] tenon_status status =
        tenon_command_argument(sim->runner, index, argument, &found);
    TN_ASSERT(status == TENON_OK);
    return found;
}
