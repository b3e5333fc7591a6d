#ifndef LIKE_ZEPHYR_DEVICETREE_H
#define LIKE_ZEPHYR_DEVICETREE_H

#define BUILD_ASSERT _Static_assert
#define DT_SAME_NODE(a, b) 1
#define IS_ENABLED(option) 0

#endif
