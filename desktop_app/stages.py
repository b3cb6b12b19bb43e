"""The stages of a study, by kind of step. The menu needs them before their pages are imported."""

STAGES = {
    "inputs": "Inputs",
    "simulator": "Simulator",
    "design": "Design",
    "running": "Running",
    "table": "Runs",
    "model": "Model",
    "comparison": "Compare",
    "sensitivity": "Sensitivity",
    "propagation": "Uncertainty",
    "explore": "Explore",
    "suggestion": "Next runs",
    "prediction": "Predict",
    "report": "Report",
    "guide": "Five steps",
}
