/* A node is its address here. The test defines HAS_x for each compatible x that it has. */
#ifndef STAND_IN_DEVICETREE_H
#define STAND_IN_DEVICETREE_H

#define DT_FOREACH_STATUS_OKAY(compatible, each) each(0x40000200u) each(0x40000300u)
#define DT_HAS_COMPAT_STATUS_OKAY(compatible) HAS_##compatible
#define DT_INST(number, compatible) 0xd1000000u
#define DT_NODE_EXISTS(node) 0
#define DT_NODELABEL(label) 0xd2000000u
#define DT_PROP(node, name) 115200u
#define DT_REG_ADDR(node) (node)
#define DT_REG_ADDR_BY_NAME(node, name) ((node) + 8)

#endif
