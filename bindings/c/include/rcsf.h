// rcsf: recognises any humanoid rig, retargets motion onto it and converts it between standards.
//
// - A call that can fail returns an RcsfStatus, and rcsf_last_error() then says why. None aborts or throws.
// - A null pointer is an error, unless its call says what it means. So is a buffer with too little room.
//   Any other pointer must be valid and aligned. Counts and capacities are in items. Text is UTF-8.
// - Arguments are only borrowed for the call. An object that a call puts in `*out` is the caller's, to be
//   freed once with its own rcsf_*_free. On failure it is null, and other results are not written.
// - Any thread may use any object. Several may use one at a time only through its const pointer.

#ifndef RCSF_H
#define RCSF_H

// Made by generate-header from the Rust source. Do not edit.

#include <stddef.h>
#include <stdint.h>

// How a call went. Later versions may add failures.
typedef enum RcsfStatus {
  // Done.
  RCSF_STATUS_OK = 0,
  // A pointer is null where it may not be.
  RCSF_STATUS_NULL_POINTER = 1,
  // A buffer has too little room. Nothing was written, and nothing has changed.
  RCSF_STATUS_SHORT_BUFFER = 2,
  // An option, an argument or a joint map cannot be used as given.
  RCSF_STATUS_INVALID_OPTION = 3,
  // The options name a file that was not added.
  RCSF_STATUS_IO = 4,
  // A file breaks the rules of its own format.
  RCSF_STATUS_CORRUPT = 5,
  // A format, or a feature of one, that rcsf does not handle.
  RCSF_STATUS_UNSUPPORTED = 6,
  // The work needs a humanoid, and none was found.
  RCSF_STATUS_NO_HUMANOID = 7,
  // A bare mesh may be a humanoid, but its joints cannot be placed without markers.
  RCSF_STATUS_NEEDS_MARKERS = 8,
  // The character lacks joints that a standard demands.
  RCSF_STATUS_MISSING_JOINTS = 9,
  // The work needs a clip, and none was found.
  RCSF_STATUS_NO_MOTION = 10,
  // A Second Life file was written, read again and found faulty.
  RCSF_STATUS_GATE_DISAGREES = 11,
  // No check could decide whether a Second Life file is right.
  RCSF_STATUS_GATE_UNPROVEN = 12,
  // A limit was passed.
  RCSF_STATUS_OVER_BUDGET = 13,
  // The request was cancelled.
  RCSF_STATUS_CANCELLED = 14,
  // A bug in rcsf. Free the objects that the call was given, and do not use them again.
  RCSF_STATUS_INTERNAL = 15,
} RcsfStatus;

// A character, a motion or both. It never changes, so threads may share it.
typedef struct RcsfAsset RcsfAsset;

// Options by name, and the files that they refer to. It never touches the disk.
typedef struct RcsfRequest RcsfRequest;

// A command's files and its report.
typedef struct RcsfResponse RcsfResponse;

// A transfer from one rig to another with its corrections. It allocates nothing for a pose that it accepts.
typedef struct RcsfRetargeter RcsfRetargeter;

// A joint, or any other node.
typedef struct RcsfNode {
  // It need not mean anything, or be unique.
  const char *name;
  // Its parent's index, which may be higher than its own, or -1.
  int32_t parent;
} RcsfNode;

// A node's place in its parent.
typedef struct RcsfTransform {
  // In the space's unit.
  float translation[3];
  // A unit quaternion, as x, y, z, w.
  float rotation[4];
  // 1, 1, 1 for none.
  float scale[3];
} RcsfTransform;

// One of RCSF_AXIS_*.
typedef uint32_t RcsfAxis;

// RCSF_RIGHT_HANDED or RCSF_LEFT_HANDED.
typedef uint32_t RcsfHandedness;

// The caller's space. Wherever one is asked for, null is rcsf's own and glTF's: +Y, +Z, right-handed, in metres.
typedef struct RcsfSpace {
  // The axis that points up.
  RcsfAxis up;
  // The axis for glTF's +Z: a glTF character faces along it, and an OpenXR user the other way.
  RcsfAxis forward;
  // Which way the third axis points.
  RcsfHandedness handedness;
  // Metres in one unit.
  double unit;
} RcsfSpace;

// RCSF_SIDE_LEFT or RCSF_SIDE_RIGHT.
typedef uint32_t RcsfSide;

// One of RCSF_HAND_*.
typedef uint32_t RcsfHandLayout;

// One joint of a tracked hand.
typedef struct RcsfJoint {
  // In the space's unit.
  float position[3];
  // As x, y, z, w. OpenVR's own struct has its w first, and OpenXR's its rotation before its position.
  float rotation[4];
} RcsfJoint;

// Hears that `done` of `total` steps of a stage, such as "reading", are finished. `stage` lasts until it returns. It is
// called during the request's work, one call at a time, perhaps on a thread that the work has started. It must not
// throw, and may use its request only to cancel it.
typedef void (*RcsfProgress)(void *user, const char *stage, uint64_t done, uint64_t total);

// One file of a response, which owns its name and its bytes.
typedef struct RcsfFile {
  // With no folder.
  const char *name;
  // All of its content.
  const uint8_t *bytes;
  // How many bytes.
  size_t size;
} RcsfFile;

#define RCSF_SIDE_LEFT 1

#define RCSF_SIDE_RIGHT 2

// 31 bones, each in its parent's space.
#define RCSF_HAND_STEAMVR 1

// The same, all in one space.
#define RCSF_HAND_STEAMVR_MODEL 2

// 26 joints, the palm first.
#define RCSF_HAND_OPENXR 3

// 25 joints, the wrist first.
#define RCSF_HAND_WEBXR 4

// 21 world landmarks as MediaPipe gives them, whatever the space. Rotations are ignored, and it can only be read.
#define RCSF_HAND_MEDIAPIPE 5

#define RCSF_AXIS_X 1

#define RCSF_AXIS_Y 2

#define RCSF_AXIS_Z 3

#define RCSF_AXIS_NEG_X 4

#define RCSF_AXIS_NEG_Y 5

#define RCSF_AXIS_NEG_Z 6

#define RCSF_RIGHT_HANDED 1

#define RCSF_LEFT_HANDED 2

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0". The text is static.
const char *rcsf_version(void);

// Makes an asset of the caller's own skeleton: `count` nodes, and for each its transform at rest. Its poses then have
// the caller's order and local axes. Everything is copied, and the caller owns `*out`.
enum RcsfStatus rcsf_asset_from_skeleton(const struct RcsfNode *nodes,
                                         const struct RcsfTransform *rest,
                                         size_t count,
                                         const struct RcsfSpace *space,
                                         struct RcsfAsset **out);

// Makes the same with a root joint as its last node, unless it has one. A retargeter needs that for
// {"root_motion": "extract"}. The caller owns `*out`.
enum RcsfStatus rcsf_asset_with_root(const struct RcsfAsset *asset, struct RcsfAsset **out);

// Gives the number of its nodes, which is that of the transforms in each of its poses.
enum RcsfStatus rcsf_asset_node_count(const struct RcsfAsset *asset, size_t *out);

// Writes its nodes into the caller's buffer. The asset owns their names.
enum RcsfStatus rcsf_asset_nodes(const struct RcsfAsset *asset, struct RcsfNode *out, size_t capacity);

// Writes its pose at rest into the caller's buffer.
enum RcsfStatus rcsf_asset_rest_pose(const struct RcsfAsset *asset,
                                     const struct RcsfSpace *space,
                                     struct RcsfTransform *out,
                                     size_t capacity);

// Writes its pose `seconds` into a clip into the caller's buffer. The ends are held. "inspect" lists the clips.
enum RcsfStatus rcsf_asset_pose_at(const struct RcsfAsset *asset,
                                   size_t clip,
                                   double seconds,
                                   const struct RcsfSpace *space,
                                   struct RcsfTransform *out,
                                   size_t capacity);

// Frees an asset. Requests and retargeters that were given it stay usable. Null is ignored.
void rcsf_asset_free(struct RcsfAsset *asset);

// Makes SteamVR's skeleton, which stands for a tracker at either end of a retargeter. `sides` is one side, or both
// joined with `|`. It has 31 nodes for each, the left first. The caller owns `*out`.
enum RcsfStatus rcsf_asset_tracker(uint32_t sides,
                                   struct RcsfAsset **out);

// Writes a hand of `count` joints into the caller's buffer in another layout. It refuses one whose tracking is lost.
enum RcsfStatus rcsf_hand_convert(RcsfSide side,
                                  const struct RcsfSpace *space,
                                  RcsfHandLayout layout,
                                  const struct RcsfJoint *joints,
                                  size_t count,
                                  RcsfHandLayout to,
                                  struct RcsfJoint *out,
                                  size_t capacity);

// Prepares a transfer. `options` is null, or a JSON object with "delay" in poses and any of "root_motion", "mirror",
// "arm_spacing", "keep_pinch", "reach_wrists", "exact" and the "no_" corrections of `rcsf retarget`. Each asset's poses
// are in its own space. The caller owns `*out`, which needs none of the arguments any more.
enum RcsfStatus rcsf_retargeter_new(const struct RcsfAsset *source,
                                    const struct RcsfSpace *source_space,
                                    const struct RcsfAsset *target,
                                    const struct RcsfSpace *target_space,
                                    const char *options,
                                    struct RcsfRetargeter **out);

// Takes the source's pose at `time`, in seconds on any clock, with its floor at height 0. Writes the target's next pose
// into the caller's buffer, and into `*written` the number of its nodes, or 0 while the delay holds it back. A pose that
// is refused changes nothing.
enum RcsfStatus rcsf_retargeter_push(struct RcsfRetargeter *retargeter,
                                     double time,
                                     const struct RcsfTransform *pose,
                                     size_t count,
                                     struct RcsfTransform *out,
                                     size_t capacity,
                                     size_t *written);

// Writes the oldest pose that the delay still holds back. At the end of a capture, call it until `*written` is 0.
enum RcsfStatus rcsf_retargeter_flush(struct RcsfRetargeter *retargeter,
                                      struct RcsfTransform *out,
                                      size_t capacity,
                                      size_t *written);

// Takes tracked hands of `count` joints each, where the source is from rcsf_asset_tracker, and writes the target's pose
// into the caller's buffer. A hand that is null, or has a zero quaternion or a NaN, is lost and holds its last pose.
enum RcsfStatus rcsf_retargeter_push_hands(struct RcsfRetargeter *retargeter,
                                           double time,
                                           RcsfHandLayout layout,
                                           const struct RcsfJoint *left,
                                           const struct RcsfJoint *right,
                                           size_t count,
                                           struct RcsfTransform *out,
                                           size_t capacity);

// Where only hands are transferred, gives the rest of the target this pose in place of its rest, until the next call.
// The pose is copied.
enum RcsfStatus rcsf_retargeter_hold(struct RcsfRetargeter *retargeter,
                                     const struct RcsfTransform *pose,
                                     size_t count);

// Writes one hand of the last pose into the caller's buffer, where the target is from rcsf_asset_tracker.
enum RcsfStatus rcsf_retargeter_hand(const struct RcsfRetargeter *retargeter,
                                     RcsfSide side,
                                     RcsfHandLayout layout,
                                     struct RcsfJoint *out,
                                     size_t capacity);

// Gives a JSON object with the "findings" on the two rigs and on lost tracking. The retargeter owns the text, which
// lasts until the next such call.
enum RcsfStatus rcsf_retargeter_report(struct RcsfRetargeter *retargeter,
                                       const char **out);

// Frees a retargeter. Null is ignored.
void rcsf_retargeter_free(struct RcsfRetargeter *retargeter);

// Makes a request from a JSON object whose keys are the command's flags with `_` for `-`, or from null for none.
// "input" names the files before the flags, "output" the result, and "limit" is such as {"seconds": 10}.
// The caller owns `*out`.
enum RcsfStatus rcsf_request_new(const char *options,
                                 struct RcsfRequest **out);

// Adds a file that the options, or another file, may name. The bytes are copied. If `name` has no extension, the
// format is told from the content.
enum RcsfStatus rcsf_request_add_file(struct RcsfRequest *request,
                                      const char *name,
                                      const uint8_t *bytes,
                                      size_t size);

// Adds a loaded asset that the options may name. The request shares it, so the caller may free its own at once.
enum RcsfStatus rcsf_request_add_asset(struct RcsfRequest *request,
                                       const char *name,
                                       const struct RcsfAsset *asset);

// Sets the callback, or with null removes it. `user` stays the caller's, and is only passed on.
enum RcsfStatus rcsf_request_set_progress(struct RcsfRequest *request, RcsfProgress callback, void *user);

// Makes the request's work, now and later, fail with RCSF_STATUS_CANCELLED. Any thread may call it while that runs.
enum RcsfStatus rcsf_request_cancel(const struct RcsfRequest *request);

// Runs "convert", "retarget", "rig", "validate", "inspect", "compare", "preview" or "standards". The caller owns
// `*out`, which does not need the request any more. A file that is not valid is no failure: see rcsf_response_passed.
enum RcsfStatus rcsf_request_run(const struct RcsfRequest *request,
                                 const char *command,
                                 struct RcsfResponse **out);

// Reads the request's "input", which may be "mannequin", with corrections such as "unit" and "map". The caller owns
// `*out`, which does not need the request any more.
enum RcsfStatus rcsf_request_load(const struct RcsfRequest *request,
                                  struct RcsfAsset **out);

// Frees a request, which no other thread may be using. Null is ignored.
void rcsf_request_free(struct RcsfRequest *request);

// Gives the object that the command's `--json` prints. The response owns the text.
enum RcsfStatus rcsf_response_report(const struct RcsfResponse *response, const char **out);

// Gives 1 if the command would have exited with 0, and else 0, as for a file that is not valid.
enum RcsfStatus rcsf_response_passed(const struct RcsfResponse *response, int *out);

// Gives the number of its files. The main one is first, and side files such as textures follow.
enum RcsfStatus rcsf_response_file_count(const struct RcsfResponse *response, size_t *out);

// Gives one of its files, which lasts as long as the response.
enum RcsfStatus rcsf_response_file(const struct RcsfResponse *response, size_t index, struct RcsfFile *out);

// Gives the asset that "convert", "retarget" or "rig" made. The caller owns `*out`, which may outlive the response.
enum RcsfStatus rcsf_response_asset(const struct RcsfResponse *response,
                                    struct RcsfAsset **out);

// Frees a response, with its report and its files. Null is ignored.
void rcsf_response_free(struct RcsfResponse *response);

// This thread's last failure, as "file: place: cause. Remedy.", or "" if it has had none. The library owns the text,
// which lasts until the thread's next failure or its end.
const char *rcsf_last_error(void);

// The same as the command's `--json` prints it, and for as long.
const char *rcsf_last_error_json(void);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* RCSF_H */
