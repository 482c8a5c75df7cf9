// Bodies and hands frame by frame, in the caller's space and buffers.

#include <math.h>

#include "check.h"

enum { ROOM = 128, OPENXR = 26, WEBXR = 25, STEAMVR = 31 };

static const RcsfSpace UNREAL = {RCSF_AXIS_Z, RCSF_AXIS_Y, RCSF_LEFT_HANDED, 0.01};
static const RcsfSpace UNITY_XR = {RCSF_AXIS_Y, RCSF_AXIS_NEG_Z, RCSF_LEFT_HANDED, 1.0};

static RcsfAsset *actor, *avatar;
static size_t actor_nodes, avatar_nodes;

static int near(float a, float b) { return fabsf(a - b) < 1e-3f; }

static int same_turn(const float a[4], const float b[4]) {
  return fabsf(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]) > 0.99999f;
}

static size_t avatar_node(const char *name) {
  RcsfNode nodes[ROOM];
  size_t index = 0;
  OK(rcsf_asset_nodes(avatar, nodes, ROOM));
  while (index < avatar_nodes && strcmp(nodes[index].name, name) != 0) index++;
  CHECK(index < avatar_nodes);
  return index;
}

static void an_engine_s_own_skeleton_and_space_give_the_same_motion(void) {
  RcsfNode nodes[ROOM];
  RcsfTransform pose[ROOM], ours[ROOM], theirs[ROOM];
  RcsfAsset *own;
  RcsfRetargeter *plain, *engine;
  size_t written;
  OK(rcsf_asset_nodes(actor, nodes, ROOM));
  OK(rcsf_asset_rest_pose(actor, &UNREAL, pose, ROOM));
  OK(rcsf_asset_rest_pose(actor, NULL, ours, ROOM));
  CHECK(nodes[0].parent == -1 && near(pose[0].translation[2], 100 * ours[0].translation[1]));
  OK(rcsf_asset_from_skeleton(nodes, pose, actor_nodes, &UNREAL, &own));
  OK(rcsf_retargeter_new(actor, NULL, avatar, NULL, "{\"exact\": true}", &plain));
  OK(rcsf_retargeter_new(own, &UNREAL, avatar, &UNREAL, "{\"exact\": true}", &engine));
  rcsf_asset_free(own);

  for (double time = 0; time < 2; time += 0.25) {
    OK(rcsf_asset_pose_at(actor, 0, time, NULL, pose, ROOM));
    OK(rcsf_retargeter_push(plain, time, pose, actor_nodes, ours, ROOM, &written));
    OK(rcsf_asset_pose_at(actor, 0, time, &UNREAL, theirs, ROOM));
    OK(rcsf_retargeter_push(engine, time, theirs, actor_nodes, theirs, ROOM, &written)); // One buffer for both.
    CHECK(written == avatar_nodes);
    for (size_t node = 0; node < written; node++) {
      const float *at = ours[node].translation, *turn = ours[node].rotation, *moved = theirs[node].translation;
      const float swapped[4] = {-turn[0], -turn[2], -turn[1], turn[3]};
      CHECK(near(moved[0] / 100, at[0]) && near(moved[1] / 100, at[2]) && near(moved[2] / 100, at[1]));
      CHECK(same_turn(theirs[node].rotation, swapped));
    }
  }
  CHECK(ours[avatar_node("Hips")].translation[2] > 1); // It has walked.
  rcsf_retargeter_free(plain);
  rcsf_retargeter_free(engine);
}

static void a_refused_pose_changes_nothing(void) {
  RcsfTransform pose[ROOM], out[ROOM];
  RcsfRetargeter *live;
  size_t written = 1;
  OK(rcsf_retargeter_new(actor, NULL, avatar, NULL, "{\"delay\": 1}", &live));
  OK(rcsf_asset_rest_pose(actor, NULL, pose, ROOM));
  FAILS(SHORT_BUFFER, rcsf_retargeter_push(live, 0, pose, actor_nodes, out, avatar_nodes - 1, &written));
  FAILS(SHORT_BUFFER, rcsf_retargeter_push(live, 0, pose, actor_nodes - 1, out, ROOM, &written));
  FAILS(NULL_POINTER, rcsf_retargeter_push(NULL, 0, pose, actor_nodes, out, ROOM, &written));
  FAILS(NULL_POINTER, rcsf_retargeter_push(live, 0, NULL, actor_nodes, out, ROOM, &written));
  FAILS(NULL_POINTER, rcsf_retargeter_push(live, 0, pose, actor_nodes, NULL, ROOM, &written));
  FAILS(NULL_POINTER, rcsf_retargeter_push(live, 0, pose, actor_nodes, out, ROOM, NULL));
  FAILS(INVALID_OPTION, rcsf_retargeter_push(live, NAN, pose, actor_nodes, out, ROOM, &written));
  OK(rcsf_retargeter_push(live, 0, pose, actor_nodes, out, ROOM, &written));
  CHECK(written == 0);
  FAILS(SHORT_BUFFER, rcsf_retargeter_flush(live, out, 1, &written));
  OK(rcsf_retargeter_flush(live, out, avatar_nodes, &written));
  CHECK(written == avatar_nodes);
  OK(rcsf_retargeter_flush(live, out, ROOM, &written));
  CHECK(written == 0);
  rcsf_retargeter_free(live);
}

static void other_misuse_is_refused(void) {
  const RcsfSpace unset = {0, 0, 0, 0}, flat = {RCSF_AXIS_Y, RCSF_AXIS_NEG_Y, RCSF_RIGHT_HANDED, 1};
  const RcsfNode ring[2] = {{"a", 1}, {"b", 0}};
  RcsfNode nodes[1];
  RcsfTransform pose[ROOM];
  RcsfRetargeter *live;
  RcsfAsset *asset;
  FAILS(INVALID_OPTION, rcsf_asset_rest_pose(actor, &unset, pose, ROOM));
  FAILS(INVALID_OPTION, rcsf_asset_rest_pose(actor, &flat, pose, ROOM));
  FAILS(SHORT_BUFFER, rcsf_asset_rest_pose(actor, NULL, pose, 1));
  FAILS(SHORT_BUFFER, rcsf_asset_nodes(actor, nodes, 1));
  FAILS(NO_MOTION, rcsf_asset_pose_at(avatar, 0, 0, NULL, pose, ROOM));
  OK(rcsf_asset_rest_pose(actor, NULL, pose, ROOM));
  FAILS(CORRUPT, rcsf_asset_from_skeleton(ring, pose, 2, NULL, &asset));
  FAILS(NULL_POINTER, rcsf_asset_from_skeleton(ring, NULL, 2, NULL, &asset));
  FAILS(NULL_POINTER, rcsf_asset_with_root(NULL, &asset));
  FAILS(INVALID_OPTION, rcsf_asset_tracker(0, &asset));
  FAILS(NULL_POINTER, rcsf_retargeter_new(actor, NULL, NULL, NULL, NULL, &live));
  FAILS(INVALID_OPTION, rcsf_retargeter_new(actor, NULL, avatar, NULL, "{\"fps\": 30}", &live));
  FAILS(INVALID_OPTION, rcsf_retargeter_new(avatar, NULL, actor, NULL, "{\"root_motion\": \"extract\"}", &live));
  OK(rcsf_asset_with_root(actor, &asset));
  OK(rcsf_retargeter_new(avatar, NULL, asset, NULL, "{\"root_motion\": \"extract\"}", &live));
  rcsf_asset_free(asset);
  rcsf_retargeter_free(live);
}

static void a_finger_bent_on_a_body_comes_back_through_a_tracker(void) {
  RcsfTransform rest[ROOM], pose[ROOM], out[ROOM];
  RcsfJoint openxr[OPENXR], steamvr[STEAMVR], webxr[WEBXR];
  RcsfAsset *tracker;
  RcsfRetargeter *there, *back;
  const char *report;
  size_t written, knuckle = avatar_node("LeftIndexIntermediate");
  OK(rcsf_asset_tracker(RCSF_SIDE_LEFT | RCSF_SIDE_RIGHT, &tracker));
  OK(rcsf_retargeter_new(avatar, NULL, tracker, &UNITY_XR, NULL, &there));
  OK(rcsf_retargeter_new(tracker, &UNITY_XR, avatar, NULL, NULL, &back));
  OK(rcsf_asset_rest_pose(avatar, NULL, rest, ROOM));
  memcpy(pose, rest, avatar_nodes * sizeof *pose);
  memcpy(pose[knuckle].rotation, (float[4]){sinf(0.5f), 0, 0, cosf(0.5f)}, sizeof pose->rotation);
  CHECK(!same_turn(pose[knuckle].rotation, rest[knuckle].rotation));

  OK(rcsf_retargeter_push(there, 0, pose, avatar_nodes, out, ROOM, &written));
  FAILS(SHORT_BUFFER, rcsf_retargeter_hand(there, RCSF_SIDE_LEFT, RCSF_HAND_OPENXR, openxr, WEBXR));
  OK(rcsf_retargeter_hand(there, RCSF_SIDE_LEFT, RCSF_HAND_OPENXR, openxr, OPENXR));
  OK(rcsf_hand_convert(RCSF_SIDE_LEFT, &UNITY_XR, RCSF_HAND_OPENXR, openxr, OPENXR, RCSF_HAND_STEAMVR, steamvr, STEAMVR));
  OK(rcsf_hand_convert(RCSF_SIDE_LEFT, &UNITY_XR, RCSF_HAND_STEAMVR, steamvr, STEAMVR, RCSF_HAND_WEBXR, webxr, WEBXR));
  for (int joint = 0; joint < WEBXR; joint++) {
    CHECK(near(webxr[joint].position[2], openxr[joint + 1].position[2]));
    CHECK(same_turn(webxr[joint].rotation, openxr[joint + 1].rotation));
  }

  rest[avatar_node("Hips")].translation[0] = 2;
  OK(rcsf_retargeter_hold(back, rest, avatar_nodes));
  FAILS(SHORT_BUFFER, rcsf_retargeter_push_hands(back, 0, RCSF_HAND_OPENXR, webxr, NULL, WEBXR, out, ROOM));
  FAILS(INVALID_OPTION, rcsf_retargeter_push_hands(back, 0, 9, webxr, NULL, WEBXR, out, ROOM));
  OK(rcsf_retargeter_push_hands(back, 0, RCSF_HAND_WEBXR, webxr, NULL, WEBXR, out, ROOM));
  CHECK(same_turn(out[knuckle].rotation, pose[knuckle].rotation) && out[avatar_node("Hips")].translation[0] == 2);
  OK(rcsf_retargeter_report(back, &report));
  CHECK(strstr(report, "the right hand held") && !strstr(report, "the left hand held"));
  rcsf_retargeter_free(there);
  rcsf_retargeter_free(back);
  rcsf_asset_free(tracker);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  read_walk(argv[1]);
  actor = loaded("{\"input\": \"walk.bvh\"}");
  avatar = loaded("{\"input\": \"mannequin\"}");
  OK(rcsf_asset_node_count(actor, &actor_nodes));
  OK(rcsf_asset_node_count(avatar, &avatar_nodes));
  an_engine_s_own_skeleton_and_space_give_the_same_motion();
  a_refused_pose_changes_nothing();
  other_misuse_is_refused();
  a_finger_bent_on_a_body_comes_back_through_a_tracker();
  rcsf_asset_free(actor);
  rcsf_asset_free(avatar);
  return 0;
}
