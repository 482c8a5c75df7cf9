//! What the words in joints' names mean.

use rcsf_skeleton::Finger;
use rcsf_skeleton::Part::{self, *};
use rcsf_skeleton::Side::{self, Left, Right};

/// What one word says of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    /// It is one of these parts, likeliest first. Those with a side are given on the left.
    Part(&'static [Part]),
    /// It belongs to this finger or toe.
    Digit(Finger),
    /// It belongs to some finger.
    AnyFinger,
    /// It is a bone of the palm.
    Palm,
    Side(Side),
    /// It spreads a limb's roll.
    Twist,
    /// It marks the end of its parent.
    Tip,
    /// It is a target for inverse kinematics.
    Ik,
    /// It is an animator's control or a rigger's helper.
    Helper,
    /// It carries something that is no part of the skeleton.
    Accessory,
    Wing,
}

/// Where a name has words for several parts, the earliest row wins: `eyelid` over `eye`, `toe` over `foot`.
/// Two words in a row count as one, so `upperarm` covers `upper_arm`.
#[rustfmt::skip]
const WORDS: &[(Word, &str)] = &[
    (Word::Side(Left), "left l lf lft 左"),
    // Unreal's `ik_hand_gun` goes with the right hand.
    (Word::Side(Right), "right r rt rgt 右 handgun"),
    (Word::Twist, "twist roll twst 捩"),
    (Word::Tip, "end tip nub leaf headtop site effector 先端"),
    (Word::Ik, "ik ｉｋ"),
    (Word::Helper, "pole target ctrl control controller mch fk helper share socket slot attach attachment \
        corrective compensation orient footsteps tweak"),
    (Word::Wing, "wing wings 翼 羽"),
    (Word::Accessory, "hair tail skirt cape cloth breast bust pec butt belly weapon prop sleeve ribbon rope \
        hood hat coat tongue teeth handslot hind 髪 尻尾 スカート 胸"),
    (Word::Digit(Finger::Thumb), "thumb big hallux pollex 親指"),
    (Word::Digit(Finger::Pinky), "pinky pinkie little small 小指"),
    (Word::Digit(Finger::Ring), "ring 薬指"),
    (Word::Digit(Finger::Middle), "middle mid 中指"),
    (Word::Digit(Finger::Index), "index pointer 人指 人差"),
    (Word::AnyFinger, "finger fingers 指"),
    (Word::Palm, "metacarpal palm inhand carpal metatarsal meta"),
    (Word::Part(&[Lid(Left)]), "lid eyelid eyeblink blink 瞼 まぶた"),
    (Word::Part(&[Brow]), "brow eyebrow 眉"),
    (Word::Part(&[Eye(Left)]), "eye eyeball 目"),
    (Word::Part(&[Ear(Left)]), "ear 耳"),
    (Word::Part(&[Nose]), "nose 鼻"),
    (Word::Part(&[Chin]), "chin"),
    (Word::Part(&[Cheek(Left)]), "cheek 頬"),
    (Word::Part(&[LipCorner(Left)]), "lipcorner mouthcorner cornerlip cornermouth"),
    (Word::Part(&[UpperLip]), "upperlip lipupper toplip liptop lipt 上唇"),
    (Word::Part(&[LowerLip]), "lowerlip liplower bottomlip lipbottom lipb 下唇"),
    (Word::Part(&[Mouth]), "mouth 口"),
    (Word::Part(&[Jaw]), "jaw mandible temporomandibular 顎 あご"),
    (Word::Part(&[Toes(Left)]), "toe toes toebase ball metatarsophalangeal つま先 足先"),
    (Word::Part(&[Foot(Left)]), "ankle talocrural 足首"),
    (Word::Part(&[Foot(Left), Toes(Left)]), "foot"),
    (Word::Part(&[LowerLeg(Left)]), "lowerleg leglower lowleg loleg shin calf knee tibia shank ひざ 膝"),
    (Word::Part(&[UpperLeg(Left)]), "upperleg legupper upleg thigh femur 太もも"),
    (Word::Part(&[UpperLeg(Left), LowerLeg(Left)]), "leg 足"),
    (Word::Part(&[Hand(Left)]), "hand wrist radiocarpal 手首"),
    (Word::Part(&[LowerArm(Left)]), "lowerarm armlower lowarm loarm forearm elbow radius ひじ 肘"),
    (Word::Part(&[UpperArm(Left)]), "upperarm armupper uparm humerus bicep"),
    (Word::Part(&[Shoulder(Left)]), "clavicle collar collarbone sternoclavicular"),
    (Word::Part(&[Shoulder(Left), UpperArm(Left)]), "shoulder shldr 肩"),
    (Word::Part(&[UpperArm(Left), LowerArm(Left)]), "arm 腕"),
    (Word::Part(&[Neck]), "neck 首"),
    (Word::Part(&[Head]), "head skullbase 頭"),
    (Word::Part(&[Hips, UpperLeg(Left)]), "hip"),
    (Word::Part(&[Hips]), "hips pelvis sacroiliac 腰 下半身"),
    (Word::Part(&[Spine]), "spine chest torso abdomen waist thorax lowerback upperback 上半身"),
];

/// Sides that names in one letter case run into the next word, as in `leftarm` and `lfemur`.
const JOINED_SIDES: [(&str, Side); 4] = [("left", Left), ("right", Right), ("l", Left), ("r", Right)];

/// Looks words up. Built once for all of a file's names.
pub struct Dictionary {
    /// A spelling, and its row in [`WORDS`].
    rows: std::collections::HashMap<&'static str, usize>,
}

impl Dictionary {
    pub fn new() -> Self {
        let spellings =
            |(row, (_, text)): (usize, &(Word, &'static str))| text.split(' ').map(move |word| (word, row));
        Self { rows: WORDS.iter().enumerate().flat_map(spellings).collect() }
    }

    pub fn knows(&self, token: &str) -> bool {
        !self.read(&[token.to_owned()]).is_empty()
    }

    /// What a name's tokens say, in the order of [`WORDS`].
    pub fn read(&self, tokens: &[String]) -> Vec<Word> {
        let mut rows = Vec::new();
        let mut words = Vec::new();
        for token in tokens {
            let joined = JOINED_SIDES
                .iter()
                .find_map(|&(prefix, side)| Some((side, self.rows.get(token.strip_prefix(prefix)?)?)));
            match (self.rows.get(token.as_str()), joined) {
                (Some(&row), _) => rows.push(row),
                (None, Some((side, &row))) => {
                    words.push(Word::Side(side));
                    rows.push(row);
                }
                // As in `forearmtwist`.
                (None, None) if token.ends_with("twist") => words.push(Word::Twist),
                // Japanese puts no gap between words.
                (None, None) if !token.is_ascii() => {
                    let inside =
                        self.rows.iter().filter(|(word, _)| !word.is_ascii() && token.contains(**word));
                    rows.extend(inside.map(|(_, &row)| row));
                }
                (None, None) => {}
            }
        }
        rows.extend(tokens.windows(2).filter_map(|pair| self.rows.get(pair.concat().as_str())));
        rows.sort_unstable();
        words.extend(rows.into_iter().map(|row| WORDS[row].0));
        words
    }
}
