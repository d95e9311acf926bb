// kernel_lib includes this, and calls nothing of it.
#pragma once
