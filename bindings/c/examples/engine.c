// An engine's job: its own skeleton drives a character frame by frame, in Unreal's axes and centimetres.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "rcsf.h"

enum { JOINTS = 17, LEFT_ARM = 5, MOST_NODES = 256, FRAMES = 60 };

static const RcsfSpace UNREAL = {RCSF_AXIS_Z, RCSF_AXIS_Y, RCSF_LEFT_HANDED, 0.01};

// The names need not mean anything. Here +X is to the body's left.
static const RcsfNode NODES[JOINTS] = {
    {"pelvis", -1}, {"spine", 0},    {"chest", 1},  {"neck", 2},    {"head", 3},     {"arm_l", 2},
    {"elbow_l", 5}, {"hand_l", 6},   {"arm_r", 2},  {"elbow_r", 8}, {"hand_r", 9},   {"thigh_l", 0},
    {"knee_l", 11}, {"foot_l", 12}, {"thigh_r", 0}, {"knee_r", 14}, {"foot_r", 15},
};
static const float OFFSETS[JOINTS][3] = {
    {0, 0, 98}, {0, 0, 12},   {0, 0, 18},   {0, 0, 22},  {0, 0, 10},  {18, 0, 15},
    {28, 0, 0}, {26, 0, 0},   {-18, 0, 15}, {-28, 0, 0}, {-26, 0, 0}, {9, 0, -5},
    {0, 1, -43}, {0, -1, -42}, {-9, 0, -5},  {0, 1, -43}, {0, -1, -42},
};

static void check(RcsfStatus status) {
  if (status == RCSF_STATUS_OK) return;
  fprintf(stderr, "%s\n", rcsf_last_error());
  exit(1);
}

int main(void) {
  RcsfTransform pose[JOINTS], posed[MOST_NODES];
  for (int joint = 0; joint < JOINTS; joint++) {
    const float *offset = OFFSETS[joint];
    RcsfTransform rest = {{offset[0], offset[1], offset[2]}, {0, 0, 0, 1}, {1, 1, 1}};
    pose[joint] = rest;
  }

  RcsfRequest *request;
  RcsfAsset *actor, *avatar;
  RcsfRetargeter *live;
  check(rcsf_asset_from_skeleton(NODES, pose, JOINTS, &UNREAL, &actor));
  check(rcsf_request_new("{\"input\": \"mannequin\"}", &request));
  check(rcsf_request_load(request, &avatar));
  check(rcsf_retargeter_new(actor, &UNREAL, avatar, &UNREAL, "{\"delay\": 3}", &live));
  rcsf_request_free(request);
  rcsf_asset_free(actor);
  rcsf_asset_free(avatar);

  size_t written, shown = 0;
  for (int frame = 0; frame < FRAMES; frame++) {
    float lowered = (float)frame / FRAMES; // Radians about +Y.
    pose[LEFT_ARM].rotation[1] = sinf(lowered / 2);
    pose[LEFT_ARM].rotation[3] = cosf(lowered / 2);
    check(rcsf_retargeter_push(live, frame / 30.0, pose, JOINTS, posed, MOST_NODES, &written));
    shown += written > 0; // `posed` now holds that many of the avatar's local transforms.
  }
  do {
    check(rcsf_retargeter_flush(live, posed, MOST_NODES, &written));
    shown += written > 0;
  } while (written > 0);
  rcsf_retargeter_free(live);

  printf("%zu poses\n", shown);
  return shown == FRAMES ? 0 : 1;
}
