# The ops that change a tensor's placement, layout or format.
