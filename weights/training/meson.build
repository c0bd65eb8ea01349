executable('detector-stages', 'detector/stages.c', dependencies: engine_dep)
shared_module('vlm-probe', 'vlm/probe.c', dependencies: engine_dep)
