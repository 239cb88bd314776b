import torch

from cdecr.models.state_regression import StateRegressor, fit_state_regressor


def test_reloaded_regressor_recovers_each_affine_map(tmp_path):
    torch.manual_seed(0)
    weights = torch.randn(2, 8, 8) / 3
    inputs = torch.randn(2, 600, 8) + 2
    targets = inputs @ weights + 1
    batches = [(inputs[:, :200], targets[:, :200]), (inputs[:, 200:500], targets[:, 200:500])]
    fit_state_regressor(batches, l2_penalty=0.01).save(tmp_path / "weights.safetensors")
    model = StateRegressor.load(tmp_path / "weights.safetensors")
    for range_index in range(2):
        estimates = model(inputs[range_index, 500:], range_index).float()
        torch.testing.assert_close(estimates, targets[range_index, 500:], atol=0.02, rtol=0)


def test_high_penalty_gives_identity_plus_mean_difference():
    torch.manual_seed(0)
    inputs = torch.randn(50, 4)
    targets = torch.randn(50, 4)
    model = fit_state_regressor([([inputs], [targets])], l2_penalty=1e9)
    torch.testing.assert_close(model(inputs, 0).float(), inputs + (targets - inputs).mean(0), atol=0.01, rtol=0)


def test_constant_dimension_gives_finite_weights():
    inputs = torch.tensor([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    model = fit_state_regressor([([inputs], [2 * inputs])], l2_penalty=1e-3)
    torch.testing.assert_close(model(inputs, 0).float(), 2 * inputs, atol=0.01, rtol=0)
