executable('detector-stages', 'detector/stages.c', dependencies: engine_dep)
