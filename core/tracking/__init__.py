"""From pictures to what is observed in them: keypoints of bodies and hands, features and scenery."""
