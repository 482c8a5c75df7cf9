// Runs the functions of docs/c.md, which .ci/bindings copies into manual.h.

#include "../check.h"
#include "manual.h"

int main(void) {
  RcsfRequest *request;
  RcsfResponse *fbx, *vrm;
  RcsfFile file;
  OK(rcsf_request_new("{\"input\": \"mannequin\", \"output\": \"hero.fbx\"}", &request));
  OK(rcsf_request_run(request, "convert", &fbx));
  OK(rcsf_response_file(fbx, 0, &file));
  OK(make_avatar(file.bytes, file.size, &vrm));
  OK(rcsf_response_file(vrm, 0, &file));
  CHECK(strcmp(file.name, "hero.vrm") == 0 && memcmp(file.bytes, "glTF", 4) == 0);

  RcsfAsset *avatar, *tracker;
  RcsfRetargeter *onto_tracker, *onto_avatar;
  RcsfTransform pose[256];
  RcsfJoint left[26];
  size_t count;
  OK(rcsf_response_asset(vrm, &avatar));
  OK(rcsf_asset_tracker(RCSF_SIDE_LEFT, &tracker));
  OK(rcsf_asset_node_count(avatar, &count));
  OK(rcsf_asset_rest_pose(avatar, NULL, pose, 256));
  OK(rcsf_retargeter_new(avatar, NULL, tracker, NULL, NULL, &onto_tracker));
  OK(rcsf_retargeter_new(tracker, NULL, avatar, NULL, NULL, &onto_avatar));
  OK(show_frame(onto_tracker, 0, pose, count));
  OK(rcsf_retargeter_hand(onto_tracker, RCSF_SIDE_LEFT, RCSF_HAND_OPENXR, left, 26));
  OK(show_hands(onto_avatar, 0, left, pose));
  return 0;
}
